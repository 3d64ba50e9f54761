#include <map>
#include <string>

#include "profile/api/views.h"
#include "profile/model/builder.h"
#include "tests/unit/time/times.h"

namespace profscope {
namespace {

// Each lane's name, and under it a line for each row: "  main 0-30, idle 30-40".
std::string timeline(const Profile& profile, std::string_view parameters = {}) {
  const nlohmann::json drawn = reply(profile, "timeline", parameters);
  std::string text;
  for (const nlohmann::json& lane : drawn["lanes"]) {
    const nlohmann::json& boxes = lane["boxes"];
    std::map<int, std::string> rows;
    for (size_t box = 0; box < boxes["row"].size(); ++box) {
      const nlohmann::json& item = drawn["items"][boxes["item"][box].get<size_t>()];
      const int64_t start = boxes["start"][box];
      std::string& row = rows[boxes["row"][box]];
      row += fmt::format("{}{} {}-{}", row.empty() ? "  " : ", ",
                         item.value("id", item["name"].get<std::string>()), start,
                         start + boxes["length"][box].get<int64_t>());
    }
    text += lane["name"].get<std::string>() + "\n";
    for (const auto& [index, row] : rows) text += row + "\n";
  }
  return text;
}

Profile event_log() {
  ProfileBuilder builder;
  builder.add_sample_type({"span", "nanoseconds"});
  const auto text = [&](std::string_view name) { return builder.string(name); };
  const Label label = builder.number_label("thread", 4);
  const LabelSetId thread = builder.labels({&label, 1});
  const TrackId spans = builder.add_track({text("spans"), Track::Kind::kSpans, text("4")});
  const TrackId worker = builder.add_track({text("worker"), Track::Kind::kThread, text("4")});
  const TrackId core = builder.add_track({text("capability 0"), Track::Kind::kProcessor});
  builder.add_interval({0, 40, core, text("worker"), thread, Interval::Kind::kRunning});
  builder.add_interval({40, 50, core, text("GC"), {}, Interval::Kind::kGc});
  builder.add_interval({50, 99, worker, text("blocked"), {}, Interval::Kind::kBlocked});
  builder.add_interval({0, 10, spans, text("inner"), thread});
  builder.add_interval({0, 10, spans, text("outer"), thread});
  builder.add_interval({10, 30, spans, text("next"), thread});
  builder.add_marker({45, core, text("spike")});
  return std::move(builder).finish();
}

}  // namespace

TEST_CASE("a thread's samples make a flame chart in time order, under the running functions") {
  CHECK(timeline(timed("main;b 10 tid=7 @20\nmain;a 10 tid=7 @0\nmain;a 10 tid=7 @10\n"
                       "main;a 10 tid=7 @60\nidle 5 tid=8 comm=reaper @5")) ==
        "thread 7\n"
        "  a 0-20, b 20-30, a 60-70\n"
        "  main 0-30, main 60-70\n"
        "  a 0-20, b 20-30, a 60-70\n"
        "reaper 8\n"
        "  idle 5-10\n"
        "  idle 5-10\n");
}

TEST_CASE("a sample lasts for its value, but never into its neighbour") {
  const auto [samples, row] = GENERATE(table<std::string, std::string>({
      {"a 50 @0\nb 5 @20", "a 0-20, b 20-25"},
      {"a 50 @0\nb 50 @0\nc 5 @20", "a 0-10, b 10-20, c 20-25"},
      {"a 10 @0\nb 10 @12\nc 10 @40", "a 0-12, b 12-22, c 40-50"},  // a timer's jitter
      {"a 10 @0\nb 11 @12", "a 0-10, b 12-23"},
  }));
  CHECK(timeline(timed(samples), "closed=all") == "all samples\n  " + row + "\n");
}

TEST_CASE("a time may be the end of its sample") {
  Profile profile = timed("a 30 @10\nb 5 @20\nc 50 @40");
  profile.time_is_sample_end = true;
  CHECK(timeline(profile, "closed=all") == "all samples\n  a 0-10, b 15-20, c 20-40\n");
}

TEST_CASE("a sample that is no time lasts for the usual gap, whatever is filtered out") {
  const Profile profile = from_stacks("a 9 @0\nb 1 @10\nb 1 @20\nb 1 @30\na 1 @90");
  CHECK(timeline(profile, "closed=all&focus=a") == "all samples\n  a 0-10, a 90-100\n");
}

TEST_CASE("choosing a span shows only its threads and its time") {
  const Profile profile = timed(
      "a 10 tid=1 span_id=-1 @100\nb 10 tid=2 span_id=-1 @130\nc 30 tid=3 span_id=5 @0\n"
      "d 10 tid=1 span_id=0 @500");
  CHECK(timeline(profile, "span=18446744073709551615") ==
        "thread 1\n  a 100-110\n  18446744073709551615 100-110\n  a 100-110\n"
        "thread 2\n  b 130-140\n  18446744073709551615 130-140\n  b 130-140\n");
  CHECK(reply(profile, "timeline", "span=18446744073709551615")["window"].dump() == "[100,140]");
  CHECK(reply(profile, "timeline")["spans"].dump() ==
        R"([{"end":30,"id":"5","name":"","start":0,"value":30},)"
        R"({"end":140,"id":"18446744073709551615","name":"","start":100,"value":20}])");
}

TEST_CASE("thread_label chooses what tells threads apart") {
  const Profile profile = timed("a 2 tid=1 cpu=0 @0\nb 1 tid=1 cpu=3 @5");
  CHECK(timeline(profile, "closed=all&thread_label=cpu") == "cpu 0\n  a 0-2\ncpu 3\n  b 5-6\n");
  CHECK(error_of(answer_view("timeline", query_of(profile, "thread_label=core"), {})) ==
        "thread_label: no sample has the label \"core\"");
}

TEST_CASE("each side of a comparison has its own lanes") {
  CHECK(timeline(timed("a 9 tid=1 @0\nb -5 tid=1 pprof::base=true @0"), "closed=all") ==
        "thread 1\n  a 0-9\nthread 1 [before]\n  b 0-5\n");
}

TEST_CASE("an event log has lanes for markers, processors, threads and nested spans") {
  CHECK(timeline(event_log()) ==
        "markers\n  spike 45-45\n"
        "capability 0\n  worker 0-40, GC 40-50\n"
        "worker\n  worker 0-40, blocked 50-99\n"
        "spans\n  outer 0-10, next 10-30\n  inner 0-10\n");
  CHECK(timeline(event_log(), "t=50ns:") == "worker\n  blocked 50-99\n");
  CHECK(reply(event_log(), "activity", "bars=5")["values"].dump() == "[20,20,0,0,0]");
}

TEST_CASE("the timeline returns only what the pixels can show") {
  std::string samples;
  for (int time = 0; time < 5000; ++time) {
    samples += fmt::format("{};f{};g 1 @{}\n", time % 7 == 0 ? "gc" : "main", time, time);
  }
  const Profile profile = timed(samples);
  const auto boxes = [&](std::string_view parameters) {
    return reply(profile, "timeline", parameters)["lanes"][0]["boxes"]["row"].size();
  };
  CHECK(boxes("width=100&first_row=2&rows=1") == 100);
  CHECK(boxes("width=100&first_row=1&rows=1") == 1);  // the brief interruptions are outvoted
  CHECK(timeline(profile, "window=20ns:23ns&first_row=1&rows=2") ==
        "all samples\n  main 20-21, gc 21-22, main 22-23\n  f20 20-21, f21 21-22, f22 22-23\n");
  CHECK(timeline(profile, "first_row=4").empty());
}

TEST_CASE("a box across samples that are too small to draw may be several calls") {
  std::string stacks;
  for (int call = 0; call < 4; ++call) {
    stacks += fmt::format("main;a 9 @{}\nmain;b 1 @{}\n", 10 * call, 10 * call + 9);
  }
  const auto several = [&](std::string_view width) {
    return reply(timed(stacks), "timeline", width)["lanes"][0]["boxes"]["several"].dump();
  };
  CHECK(several("width=4") == "[1,0,1]");  // the running function, main, and a
  CHECK_THAT(several("width=40"), !Catch::Contains("1"));
}

TEST_CASE("one deep stack does not push the other threads out of view") {
  std::string deep = "f";
  for (int depth = 1; depth < 100; ++depth) deep += ";f";
  const Profile profile = timed(deep + " 9 tid=1 @0\ng 1 tid=2 @0");
  const nlohmann::json lanes = reply(profile, "timeline")["lanes"];
  CHECK(lanes[0]["cut_rows"] == 84);
  CHECK(lanes[0]["boxes"]["row"].size() == 1 + 16);
  CHECK(lanes[1]["row"] == 18);
  const std::string key = lanes[0]["key"];
  CHECK(reply(profile, "timeline", "open=" + key)["lanes"][0]["rows"] == 101);
}

TEST_CASE("a sample far narrower than a pixel still shows") {
  CHECK(timeline(timed("a 1 @0\nb 2 @700001\nc 1 @1000000"), "width=10&closed=all") ==
        "all samples\n  a 0-1, b 700001-700003, c 1000000-1000001\n");
}

}  // namespace profscope
