// Beast's parser, filling a Request. Its stock one reserves a body on the word of Content-Length,
// and throws on a long header.
#pragma once

#include <algorithm>
#include <boost/beast/http/basic_parser.hpp>
#include <chrono>
#include <cstdint>
#include <new>
#include <string>
#include <string_view>

#include "profile/base/text.h"
#include "server/http/message.h"

namespace profscope {

class RequestParser final : public boost::beast::http::basic_parser<true> {
 public:
  explicit RequestParser(int64_t max_head_size) {
    header_limit(static_cast<uint32_t>(std::clamp<int64_t>(max_head_size, 1, UINT32_MAX)));
    body_limit(UINT64_MAX);  // until the route is known
  }

  Request request;

 private:
  using Text = boost::beast::string_view;
  using Code = boost::beast::error_code;

  void on_request_impl(boost::beast::http::verb, Text method, Text target, int, Code&) override {
    const size_t mark = target.find('?');
    request.method = method;
    request.path = target.substr(0, mark);
    if (mark != Text::npos) request.query = target.substr(mark + 1);
    request.arrival = std::chrono::steady_clock::now();
  }
  void on_field_impl(boost::beast::http::field, Text name, Text value, Code&) override {
    request.headers.emplace_back(to_lower(name), value);
  }
  size_t on_body_impl(Text data, Code& code) override {
    try {
      request.body.append(data.data(), data.size());
    } catch (const std::bad_alloc&) {
      std::string().swap(request.body);
      code = boost::beast::http::error::bad_alloc;
    }
    return data.size();
  }
  size_t on_chunk_body_impl(uint64_t, Text data, Code& code) override {
    return on_body_impl(data, code);
  }
  void on_response_impl(int, Text, int, Code&) override {}
  void on_header_impl(Code&) override {}
  void on_body_init_impl(const boost::optional<uint64_t>&, Code&) override {}
  void on_chunk_header_impl(uint64_t, Text, Code&) override {}
  void on_finish_impl(Code&) override {}
};

}  // namespace profscope
