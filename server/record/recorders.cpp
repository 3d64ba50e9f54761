#include "server/record/recorders.h"

#include <algorithm>
#include <filesystem>
#include <initializer_list>
#include <system_error>
#include <utility>

#include "profile/base/json_writer.h"
#include "profile/base/text.h"
#include "profile/host/files.h"
#include "profile/host/process.h"

namespace profscope {
namespace {

Words joined(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// The command with `flags` after its first words.
Words with_flags(Words command, const Words& flags, int after = 1) {
  command.insert(command.begin() + after, flags.begin(), flags.end());
  return command;
}

Result<RecordingPlan> plan_perf(const RecordingJob& job) {
  const Target& target = job.target;
  // DWARF unwinding copies 8 kB of the stack with each sample.
  const Words perf =
      joined({"perf", "record", "-o", job.kept + "/perf.data"},
             has_frame_pointers(target.program) ? Words{"-F", "999", "--call-graph", "fp"}
                                                : Words{"-F", "499", "--call-graph", "dwarf"});
  if (target.pid == 0) return RecordingPlan{joined(joined(perf, {"--"}), target.command)};
  return RecordingPlan{
      .command = joined(perf, {"-p", std::to_string(target.pid)}),
      .advice = target.runtime != "node"
                    ? ""
                    : "JavaScript has names only if Node was started with --perf-basic-prof"};
}

Result<RecordingPlan> plan_node(const RecordingJob& job) {
  return RecordingPlan{with_flags(
      job.target.command,
      {"--cpu-prof", "--cpu-prof-dir=" + job.kept, "--require", job.scratch + "/interrupt.cjs"})};
}

Result<RecordingPlan> plan_jfr(const RecordingJob& job) {
  // Without these, samples in inlined code go to the nearest safepoint.
  Words flags = {
      "-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints",
      fmt::format("-XX:StartFlightRecording=settings=profile,filename={}/java.jfr", job.kept)};
  // JFR would announce itself on standard output. A JVM before 17 refuses this flag.
  const std::string quiet = "-Xlog:jfr+startup=off";
  TRY_ASSIGN(const Completed probe, run_command({{job.target.program, quiet, "-version"}}));
  if (probe.status == 0) flags.push_back(quiet);
  return RecordingPlan{with_flags(job.target.command, flags)};
}

Result<RecordingPlan> plan_jcmd(const RecordingJob& job) {
  const Words jcmd = {"jcmd", std::to_string(job.target.pid)};
  const std::string name = fmt::format("name={}", base_name(job.kept));
  Words start = {"JFR.start", name, "settings=profile", "dumponexit=true",
                 fmt::format("filename=\"{}/java.jfr\"", job.kept)};
  // In case profscope is killed before it can end the recording.
  if (job.seconds > 0) start.push_back(fmt::format("duration={}s", job.seconds + 60));
  return RecordingPlan{.command = joined(jcmd, start),
                       .stop_command = joined(jcmd, {"JFR.stop", name})};
}

// py-spy talks on standard output and drops the program's status, so a shell on either side of it
// keeps those for the program.
Result<RecordingPlan> plan_py_spy(const RecordingJob& job) {
  const Words spy = {"sh",
                     "-c",
                     R"(exec "$@" 3>&1 >&2)",
                     "sh",
                     "py-spy",
                     "record",
                     "--subprocesses",
                     "-f",
                     "speedscope",
                     "-o",
                     job.kept + "/speedscope.json"};
  if (job.target.pid != 0)
    return RecordingPlan{joined(spy, {"-p", std::to_string(job.target.pid)})};
  const Words shell = {"--", "sh", "-c", R"("$@" >&3 3>&-; echo $? >"$0")",
                       fmt::format("{}/{}", job.scratch, kStatusFile)};
  return RecordingPlan{joined(joined(spy, shell), job.target.command)};
}

Result<RecordingPlan> plan_cprofile(const RecordingJob& job) {
  const std::string path = environment_variable("PYTHONPATH");
  return RecordingPlan{job.target.command,
                       {"PYTHONPATH=" + job.scratch + (path.empty() ? "" : ":" + path),
                        "PROFSCOPE_RECORDING=" + job.kept}};
}

Result<RecordingPlan> plan_go_test(const RecordingJob& job) {
  // Without -o, the test's binary would be left in the working folder.
  Words flags = {"-cpuprofile=" + job.kept + "/cpu.pb.gz", "-o=" + job.scratch + "/test"};
  TRY_ASSIGN(const Completed root, run_command({{job.target.program, "env", "GOROOT"}}));
  // Go refuses to lay a file over a toolchain that it has downloaded itself.
  if (root.status == 0 && !contains(root.output, "/toolchain@")) {
    JsonWriter json;
    json.object([&] {
      json.object("Replace", [&] {
        json.field(fmt::format("{}/src/testing/internal/testdeps/interrupt.go", trim(root.output)),
                   job.scratch + "/interrupt.go");
      });
    });
    TRY(write_file_atomically(job.scratch + "/overlay.json", json.take()));
    flags.push_back("-overlay=" + job.scratch + "/overlay.json");
  }
  return RecordingPlan{with_flags(job.target.command, flags, 2)};
}

bool is_any_target(const Target& /*target*/) { return true; }
bool is_command(const Target& target) { return target.pid == 0; }
bool is_process(const Target& target) { return target.pid != 0; }
bool is_test(const Target& target) {
  return target.command.size() > 1 && target.command[1] == "test";
}

// clang-format off
constexpr Recorder kRecorders[] = {
  {"node", "node", "", is_command, plan_node, "",
   "Node writes its profile only when it exits by itself or at Ctrl-C"},
  {"jfr", "java", "", is_command, plan_jfr, "",
   "JFR needs a JVM of version 11 or later, and writes its file only when that shuts down"},
  {"jfr", "java", "jcmd", is_process, plan_jcmd,
   "install a JDK (Debian: apt install default-jdk-headless)",
   "jcmd must run as the JVM's user and see the same files, and the JVM must allow attaching"},
  {"py-spy", "python", "py-spy", is_any_target, plan_py_spy, "install it with: pip install py-spy",
   "py-spy needs ptrace: run it with sudo, or give a container CAP_SYS_PTRACE. "
   "For a command, -recorder=cprofile needs no permission"},
  {"cprofile", "python", "", is_command, plan_cprofile, "",
   "cProfile is started through PYTHONPATH, which -E, -I and -S turn off, and it writes its file "
   "only when Python exits by itself or at Ctrl-C"},
  {"go", "go", "", is_test, plan_go_test, "",
   "go test profiles only one package, and only if its tests build and do not crash"},
  {"perf", "", "perf", is_any_target, plan_perf, "install it (Debian: apt install linux-perf)",
   "if perf was denied access, run `sudo sysctl kernel.perf_event_paranoid=2`, or give a container "
   "CAP_PERFMON"},
};
// clang-format on

}  // namespace

std::span<const Recorder> recorder_table() { return kRecorders; }

Result<const Recorder*> choose_recorder(const Target& target, std::string_view name) {
  Words names;
  const Recorder* missing = nullptr;
  for (const Recorder& recorder : kRecorders) {
    if (!recorder.accepts(target)) continue;
    names.emplace_back(recorder.name);
    // perf would show an interpreter's own functions, so it does not stand in for a missing tool.
    const bool is_for_it =
        recorder.runtime.empty() ? missing == nullptr : recorder.runtime == target.runtime;
    if (name.empty() ? !is_for_it : name != recorder.name) continue;
    if (recorder.tool.empty() || find_program(recorder.tool)) return &recorder;
    missing = &recorder;
  }
  if (missing != nullptr)
    return fail("{} is not on PATH; {}", missing->tool, missing->how_to_install);
  return fail("-recorder: {} cannot record this; expected one of {}", quote(name),
              join(names, ", "));
}

}  // namespace profscope
