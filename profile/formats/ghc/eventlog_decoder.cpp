#include "profile/formats/ghc/eventlog_decoder.h"

#include <algorithm>
#include <string>

#include "profile/formats/ghc/names.h"

namespace profscope {

using namespace std::string_view_literals;

std::string_view EventFields::text() {
  const std::string_view found = bytes_.substr(0, bytes_.find('\0'));
  bytes_.remove_prefix(std::min(found.size() + 1, bytes_.size()));
  return found;
}

bool EventlogDecoder::reject(std::string_view cause) {
  status_ = fail("byte {}: {}", record_offset_, cause);
  return false;
}

void EventlogDecoder::advance(std::string_view& bytes, const EventFields& fields) {
  offset_ += bytes.size() - fields.rest().size();
  bytes = fields.rest();
}

bool EventlogDecoder::read_event_type(EventFields& fields) {
  const auto tag = fields.word<uint16_t>();
  const auto size = static_cast<int16_t>(fields.word<uint16_t>());
  for (int part = 0; part < 2; ++part) {  // a description, and room for extensions
    const auto length = fields.word<uint32_t>();
    if (length > UINT16_MAX) return reject("an event type's description is too long");
    fields.take(length);
  }
  const std::string_view end = fields.take(4);
  if (fields.is_short()) return false;
  if (end != "ete\0"sv || size < kVariableSize) return reject("an event type is malformed");
  if (tag >= sizes_.size()) sizes_.resize(tag + size_t{1}, kUndeclared);
  sizes_[tag] = size;
  return true;
}

bool EventlogDecoder::read_header_record(std::string_view& bytes) {
  record_offset_ = offset_;
  EventFields fields(bytes);
  if (place_ == Place::kEventTypes && bytes.starts_with("etb\0"sv)) {
    fields.take(4);
    if (!read_event_type(fields)) return false;
  } else {
    const std::string_view expected = place_ == Place::kStart ? "hdrbhetb" : "hetehdredatb";
    const std::string_view found = fields.take(expected.size());
    if (fields.is_short()) return false;
    if (found != expected) return reject("the eventlog's header is malformed");
    place_ = place_ == Place::kStart ? Place::kEventTypes : Place::kEvents;
  }
  advance(bytes, fields);
  return true;
}

bool EventlogDecoder::next(std::string_view& bytes, LogEvent& event) {
  constexpr uint16_t kEndOfLog = 0xFFFF;
  constexpr uint64_t kMaxTime = uint64_t{1} << 60;  // 36 years
  while (!has_header()) {
    if (!read_header_record(bytes)) return false;
  }
  if (has_ended()) return false;

  record_offset_ = offset_;
  EventFields fields(bytes);
  const auto tag = fields.word<uint16_t>();
  if (fields.is_short()) return false;
  if (tag == kEndOfLog) {
    place_ = Place::kEnded;
    advance(bytes, fields);
    return false;
  }
  const int32_t size = size_of(tag);
  if (size == kUndeclared) return reject(fmt::format("event type {} is not in the header", tag));
  const auto time = fields.word<uint64_t>();
  event.payload =
      fields.take(size == kVariableSize ? fields.word<uint16_t>() : static_cast<size_t>(size));
  if (fields.is_short()) return false;
  if (time > kMaxTime) return reject(fmt::format("the time {} ns is out of range", time));

  event.tag = static_cast<EventTag>(tag);
  event.time = static_cast<int64_t>(time);
  if (event.tag == EventTag::kBlockMarker) {
    EventFields block(event.payload);
    block_end_ = offset_ + block.word<uint32_t>();
    block.take(sizeof(uint64_t));  // its end time
    block_capability_ = block.word<uint16_t>();
  }
  event.capability = offset_ < block_end_ ? block_capability_ : kNoCapability;
  advance(bytes, fields);
  return true;
}

void read_info_table(EventFields& fields, InfoTables& tables) {
  InfoTable& table = tables[fields.word<uint64_t>()];
  table.name = fields.text();
  fields.text();  // the closure type's number
  table.type = fields.text();
  const std::string_view label = fields.text();
  const std::string_view module = fields.text();
  table.binding = label.empty() ? std::string(module) : qualified_name(module, label);
  table.span = fields.text();
  if (table.span == ":") table.span.clear();  // an unknown file and position
}

InfoTables find_info_tables(std::string_view eventlog) {
  InfoTables tables;
  EventlogDecoder decoder;
  for (LogEvent event; decoder.next(eventlog, event);) {
    EventFields fields(event.payload);
    if (event.tag == EventTag::kInfoTable) read_info_table(fields, tables);
  }
  return tables;
}

}  // namespace profscope
