"""Signals, closed pipes and full disks."""

import os
import resource
import select
import signal
import subprocess

from support import PROFSCOPE, ROOT, Case

MANY_STACKS = "".join(f"main;function{n} 1\n" for n in range(20000))


def has_unnamed_files(folder):
    try:
        os.close(os.open(folder, os.O_TMPFILE | os.O_WRONLY))
    except OSError:
        return False
    return True


class Interruptions(Case):
    def start(self, *arguments, **options):
        self.write("app", MANY_STACKS)
        process = subprocess.Popen(
            [PROFSCOPE, *arguments, "app"],
            cwd=self.folder,
            env=self.env | {"PATH": f"{self.folder}:{self.env['PATH']}"},
            stderr=subprocess.PIPE,
            text=True,
            **options,
        )
        self.addCleanup(process.stderr.close)
        self.addCleanup(process.kill)
        return process

    def test_a_closed_pipe_is_quiet(self):
        process = self.start("-folded", stdout=subprocess.PIPE)
        process.stdout.readline()
        process.stdout.close()
        self.assertEqual((process.stderr.read(), process.wait(60)), ("", 0))

    def test_a_full_device_is_an_error(self):
        with open("/dev/full", "w") as full:
            process = self.start("-folded", stdout=full)
        self.assertIn("no space left", process.stderr.read())
        self.assertEqual(process.wait(60), 2)

    def test_a_failed_write_spares_the_old_file(self):
        old = self.write("out/report", "old")
        process = self.start(
            "-folded",
            f"-output={old}",
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        )
        self.assertIn(f"cannot write {old}: file too large", process.stderr.read())
        self.assertEqual(process.wait(60), 2)
        self.assertEqual((list(old.parent.iterdir()), old.read_text()), ([old], "old"))

    def test_a_full_disk_spares_the_old_file(self):
        private = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
        mount = "mount -t tmpfs -o size=16k none out"
        self.write("out/mount point", "")
        if subprocess.run([*private, mount], cwd=self.folder, capture_output=True).returncode != 0:
            self.skipTest("this user cannot mount a file system of their own")
        self.write("app", MANY_STACKS)
        script = f"""{mount}; echo old >out/report
            for report in folded proto; do "$0" -$report -output=out/report app || echo $?; done
            ls -A out; cat out/report"""
        done = subprocess.run(
            [*private, script, PROFSCOPE], cwd=self.folder, capture_output=True, text=True
        )
        self.assertEqual(done.stdout.split(), ["2", "2", "report", "old"])
        self.assertEqual(done.stderr.count("cannot write out/report: no space left"), 2)

    def test_a_kill_in_the_middle_of_a_write_spares_the_old_file(self):
        library = self.folder / "kill_in_write.so"
        source = ROOT / "tests" / "e2e" / "programs" / "kill_in_write.c"
        subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source], check=True)
        self.env["LD_PRELOAD"] = str(library)
        old = self.write("out/report", "old")
        self.assertEqual(self.start("-folded", f"-output={old}").wait(60), -signal.SIGKILL)
        self.assertEqual(old.read_text(), "old")
        # Without unnamed files, the draft stays behind under a hidden name.
        if has_unnamed_files(old.parent):
            self.assertEqual(list(old.parent.iterdir()), [old])

    def test_signals_leave_no_child_behind(self):
        os.mkfifo(self.folder / "alive")
        self.write("dot", "#!/bin/sh\nexec 3>alive\nsleep 100 &\necho >&3\nwait\n").chmod(0o755)
        for number in (signal.SIGINT, signal.SIGTERM):
            with self.subTest(number.name):
                process = self.start("-svg", "-focus=function7$", "-output=graph")
                with open(self.folder / "alive") as alive:
                    alive.readline()
                    process.send_signal(number)
                    self.assertEqual(process.wait(60), -number)
                    # The FIFO ends when both dot and its own child are gone.
                    self.assertTrue(select.select([alive], [], [], 60)[0])
                self.assertFalse((self.folder / "graph").exists())
