"""-record, with the real profilers."""

import os
import re
import shutil
import signal
import subprocess
import sys
import unittest
from pathlib import Path

from support import PROFSCOPE, Case, get, stop
from test_perf import may_record

needs_perf = unittest.skipUnless(may_record("cpu-clock:u"), "perf may not record here")
needs_py_spy = unittest.skipUnless(shutil.which("py-spy"), "py-spy is not installed")

# Each program echoes a line, is busy in `spin`, says "ready", and exits with status 3. If the line
# is "stay", it is busy again until it is interrupted, or for a minute.
C = r"""
#include <stdio.h>
#include <string.h>
#include <time.h>
volatile long sink;
__attribute__((noinline)) void spin(double seconds) {
  for (clock_t end = clock() + seconds * CLOCKS_PER_SEC; clock() < end;)
    for (int i = 0; i < 1000000; ++i) sink += i;
}
int main(void) {
  char line[100];
  printf("got %s", fgets(line, sizeof line, stdin));
  spin(0.2);
  puts("ready"), fflush(stdout);
  if (!strcmp(line, "stay\n")) spin(60);
  return 3;
}
"""
NODE = r"""#!/usr/bin/env node
const fs = require("fs");
function spin(ms) { for (const end = Date.now() + ms; Date.now() < end; ); }
const line = fs.readFileSync(0, "utf8");
fs.writeSync(1, "got " + line);
setTimeout(() => {
  spin(300);
  fs.writeSync(1, "ready\n");
  if (line === "stay\n") spin(60000);
  process.exitCode = 3;
});
"""
PYTHON = """
import sys, time
def spin(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end:
        sum(range(10000))
line = input()
print("got", line)
spin(0.3)
print("ready", flush=True)
if line == "stay":
    spin(60)
sys.exit(3)
"""
JAVA = """
public class App {
  static volatile long sink;
  static void spin(long rounds) { for (long i = 0; i < rounds; i++) sink += i; }
  public static void main(String[] arguments) throws Exception {
    String line = new java.io.BufferedReader(new java.io.InputStreamReader(System.in)).readLine();
    System.out.println("got " + line);
    spin(40_000_000L);
    System.out.println("ready");
    if (line.equals("stay")) spin(10_000_000_000L);
    System.exit(3);
  }
}
"""
GO = """
package app
import ("fmt"; "os"; "testing")
var sink int
//go:noinline
func spin(rounds int) { for i := 0; i < rounds; i++ { sink += i * sink } }
func TestSpin(t *testing.T) {
  spin(200_000_000)
  fmt.Println("ready")
  if os.Getenv("STAY") != "" { spin(50_000_000_000) }
  t.Fail()
}
"""


class RecordCase(Case):
    def start(self, *command, line="stay\n"):
        """In a group of its own, as a shell starts a job."""
        process = subprocess.Popen(
            list(map(str, command)),
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self.addCleanup(stop, process)
        process.stdin.write(line)
        process.stdin.close()
        process.stdin = None
        return process

    def wait_for(self, stream, text):
        said = ""
        while text not in (line := stream.readline()):
            said += line
            self.assertTrue(line, f"no {text} in: {said}")
        return line

    def assert_shows_spin(self, report):
        self.assertRegex(report, r"(?m)% +\S*spin\b")

    def check_run(self, *command, flags=(), tool):
        done = self.run_profscope("-record", "-top", *flags, "--", *command, input="hello\n")
        self.assertRegex(done.stdout, r"\Agot hello\nready\n(File|Type|Stacks|py-spy profile)")
        self.assert_shows_spin(done.stdout)
        self.assertIn(f"Recording with {tool}: ", done.stderr)
        self.assertIn("the program exited with status 3\n", done.stderr)
        kept = Path(re.search("The recording is kept in (.*)", done.stderr)[1])
        self.assertTrue(kept.is_relative_to(self.folder / "pprof"))
        self.assert_shows_spin(self.output("-top", kept))
        return done

    def check_ctrl_c(self, *arguments, send=os.killpg):
        process = self.start(PROFSCOPE, "-record", "-top", *arguments)
        self.wait_for(process.stdout, "ready")
        send(process.pid, signal.SIGINT)
        # This also waits for any process that was left behind, since it holds the pipes.
        report, errors = process.communicate(timeout=50)
        self.assertEqual(process.returncode, 0, errors)
        self.assert_shows_spin(report)
        self.assertNotIn("exited with status", errors)

    def check_attach(self, *command, seconds=1):
        program = self.start(*command)
        self.wait_for(program.stdout, "ready")
        done = self.run_profscope("-record", "-top", f"-pid={program.pid}", f"-seconds={seconds}")
        self.assert_shows_spin(done.stdout)
        self.assertIsNone(program.poll())


class NativeTest(RecordCase):
    def build(self, flag="-fno-omit-frame-pointer"):
        source = self.write("app.c", C)
        subprocess.run(["cc", "-O1", flag, "-o", self.folder / "app", source], check=True)
        return "./app"

    @needs_perf
    def test_stacks_are_whole_with_or_without_frame_pointers(self):
        for flag, unwinding in ("-fno-omit-frame-pointer", "fp"), ("-fomit-frame-pointer", "dwarf"):
            done = self.check_run(self.build(flag), flags=["-focus=^main$"], tool="perf")
            self.assertIn(f"--call-graph {unwinding} -- ./app", done.stderr)

    @needs_perf
    def test_ctrl_c(self):
        self.check_ctrl_c("--", self.build())

    @needs_perf
    def test_running_process(self):
        self.check_attach(self.build(), seconds=3)

    @needs_perf
    def test_web_ui(self):
        with self.write("input", "hello\n").open() as line:
            _, url = self.serve("-record", "--", self.build(), stdin=line)
        self.assertIn(b"spin", get(url + "/api/v1/top"))

    def test_seconds_that_end_before_the_profiler_has_started(self):
        self.write("slow/perf", "#!/bin/sh\nexec sleep 30\n").chmod(0o755)
        path = f"{self.folder / 'slow'}{os.pathsep}{os.environ['PATH']}"
        error = self.error("-record", "-top", "-seconds=1", "--", self.build(), env={"PATH": path})
        self.assertIn("-seconds=1 includes the time that it takes to start", error)
        self.assertNotIn("denied", error)

    def test_missing_tool_or_permission(self):
        arguments = ["-record", "-top", "--", self.build()]
        self.assertIn("apt install linux-perf", self.error(*arguments, env={"PATH": "/nowhere"}))
        deny = self.folder / "deny"
        subprocess.run(["cc", "-o", deny, Path(__file__).parent / "programs/deny.c"], check=True)
        process = self.start(deny, "perf_event_open", PROFSCOPE, *arguments)
        self.assertIn("sysctl kernel.perf_event_paranoid=2", process.communicate()[1])
        self.assertEqual(process.returncode, 2)
        self.assertEqual(list((self.folder / "pprof").iterdir()), [])


class NodeTest(RecordCase):
    def test_script(self):
        self.write("app's name", NODE).chmod(0o755)
        done = self.check_run("./app's name", tool="node")
        self.assertRegex(done.stderr, r"node --cpu-prof .* './app'\\''s name'\n")

    def test_ctrl_c_in_a_busy_loop(self):
        self.check_ctrl_c("--", "node", self.write("app.js", NODE))

    def test_a_programs_own_handler_decides(self):
        leave = "() => setTimeout(() => { console.log('bye'); process.exit() }, 600)"
        # As the package signal-exit does.
        raise_again = """function handler() {
          if (process.listenerCount('SIGINT') > 1) return;
          console.log('bye');
          process.off('SIGINT', handler).kill(process.pid, 'SIGINT');
        }"""
        for method, handler in ("on", leave), ("once", leave), ("on", raise_again):
            script = f"process.{method}('SIGINT', {handler});"
            script += "setTimeout(() => {}, 60000); console.log('ready')"
            process = self.start(PROFSCOPE, "-record", "-top", "--", "node", "-e", script)
            self.wait_for(process.stdout, "ready")
            os.killpg(process.pid, signal.SIGINT)
            self.assertRegex(process.communicate(timeout=50)[0], r"\Abye\nType: cpu", script)


class PythonTest(RecordCase):
    def test_cprofile_stands_in_for_py_spy(self):
        self.env["PATH"] = "/nowhere"
        self.check_run(sys.executable, "-c", PYTHON, tool="cprofile")
        program = self.start(sys.executable, "-c", "import time; print(flush=True); time.sleep(60)")
        program.stdout.readline()
        self.assertIn("pip install py-spy", self.error("-record", "-top", f"-pid={program.pid}"))

    def test_the_users_sitecustomize_still_runs(self):
        self.write("site/sitecustomize.py", "print('customized')")
        command = ["-record", "-recorder=cprofile", "-top", "--", sys.executable, "-c", "len('')"]
        self.assertRegex(self.output(*command, env={"PYTHONPATH": "site"}), r"\Acustomized\n")

    def test_a_forked_child_counts_only_its_own_calls(self):
        script = "import os\ndef early(): pass\ndef late(): pass\n"
        script += "early(); child = os.fork(); late(); child and os.wait()"
        flags = ["-record", "-recorder=cprofile", "-top", "-sample_index=calls", "-nodefraction=0"]
        report = self.output(*flags, "--", sys.executable, "-c", script)
        self.assertRegex(report, r"(?m)^ +1 .* early$")
        self.assertRegex(report, r"(?m)^ +2 .* late$")

    def test_sigint_to_profscope_alone(self):
        command = [sys.executable, self.write("app.py", PYTHON)]
        self.check_ctrl_c("-recorder=cprofile", "--", *command, send=os.kill)

    @needs_py_spy
    def test_py_spy(self):
        command = [sys.executable, self.write("app.py", PYTHON)]
        self.check_run(*command, tool="py-spy")
        self.check_ctrl_c("--", *command)
        self.check_attach(*command, seconds=3)


class JavaTest(RecordCase):
    def test_jfr(self):
        subprocess.run(["javac", self.write("App.java", JAVA)], check=True)
        command = ["java", "-XX:TieredStopAtLevel=1", "-cp", ".", "App"]
        self.check_run(*command, tool="jfr")
        self.check_ctrl_c("--", *command)
        self.check_attach(*command)


class GoTest(RecordCase):
    def test_go_test(self):
        cache = subprocess.check_output(["go", "env", "GOCACHE"], text=True).strip()
        self.env |= {"GOCACHE": cache, "GOTOOLCHAIN": "local"}
        self.write("go.mod", "module app\n")
        self.write("app_test.go", GO)
        done = self.run_profscope("-record", "-top", "--", "go", "test", "-vet=off", timeout=600)
        self.assert_shows_spin(done.stdout)
        self.assertIn("the program exited with status 1\n", done.stderr)
        self.assertFalse((self.folder / "app.test").exists())
        self.env["STAY"] = "1"
        self.check_ctrl_c("--", "go", "test", "-vet=off")


class CommandLineTest(RecordCase):
    def test_nothing_runs_without_record(self):
        self.assertIn("no such file", self.error("-top", "--", "touch", "ran"))
        self.assertFalse((self.folder / "ran").exists())

    def test_mistakes(self):
        self.write("app.py", "")
        for arguments, message in [
            (["-record"], "either a command or a process"),
            (["-record", "-pid=1", "--", "true"], "either a command or a process"),
            (["-pid=1"], "need -record"),
            (["-record", "-pid=999999999"], "there is no process 999999999"),
            (["-record", "--", "./absent"], "./absent: no such program"),
            (["-record", "--", "app.py"], "name its interpreter"),
            (["-record", "-recorder=gprof", "--", "true"], "expected one of node, jfr"),
            (["-record", "-focus=(", "--", "touch", "ran"], "-focus"),
        ]:
            self.assertIn(message, self.error("-top", *arguments))
        self.assertFalse((self.folder / "ran").exists())
