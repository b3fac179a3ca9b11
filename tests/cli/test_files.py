"""Nothing is lost, and no partial file is left."""

from __future__ import annotations

import os
import pty
import resource
import signal
import stat
import subprocess
import time
import unittest
from concurrent.futures import ThreadPoolExecutor

from support import Argument, CommandTest, command_line, noise, plain_datum

VALUE = noise(300_000)
DATUM = plain_datum(VALUE)
SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Files(CommandTest):
    def test_nothing_is_overwritten_without_force(self) -> None:
        self.file(DATUM)
        out = self.file(b"old", "out")
        self.fails("out: already exists.*-f", "decompress", "input", "-o", "out")
        self.fails("ends after", "decompress", "-f", "-o", "out", stdin=DATUM[:-1])
        self.assertEqual(out.read_bytes(), b"old")
        self.output("decompress", "input", "-fko", "out")
        self.assert_same(out.read_bytes(), VALUE)
        self.assertEqual(self.names(), ["input", "out"])

    def test_an_input_is_never_the_output(self) -> None:
        path = self.file(DATUM)
        os.link(path, self.folder / "hard")
        os.symlink(path, self.folder / "soft")
        for name in ("input", "./hard", "soft"):
            self.fails("same file", "compress", "input", "-f", "-o", name)
        self.fails("same file", "slice", "--index", "input", "-f", "-o", "input", stdin=DATUM)
        with path.open("ab") as appended:
            done = subprocess.run(command_line("decompress", path), stdout=appended,
                                  stderr=subprocess.PIPE)
        self.assertIn(b"same file", done.stderr)
        self.assert_same(path.read_bytes(), DATUM)

    def test_a_private_input_stays_private(self) -> None:
        self.file(VALUE).chmod(0o600)
        self.output("compress", "input", "-o", "out")
        self.assertEqual(stat.S_IMODE((self.folder / "out").stat().st_mode), 0o600)

    def test_paths_that_cannot_be_used(self) -> None:
        self.fails("absent: No such file", "compress", "absent", "-o", "out")
        self.fails("Is a directory", "compress", ".", "-o", "out")
        self.fails("Is a directory", "compress", "-f", "-o", ".")
        self.fails("no/out: No such file", "compress", "-o", "no/out")
        self.assertEqual(self.names(), [])

    def test_devices_and_fifos_are_written_in_place(self) -> None:
        self.output("decompress", "-o", os.devnull, stdin=DATUM)
        self.assert_same(self.output("decompress", "-o", "/dev/stdout", stdin=DATUM), VALUE)
        fifo = self.folder / "fifo"
        os.mkfifo(fifo)
        with subprocess.Popen(command_line("decompress", self.file(DATUM), "-o", fifo)) as child:
            self.assert_same(fifo.read_bytes(), VALUE)
        self.assertEqual(child.returncode, 0)
        self.assertTrue(fifo.is_fifo())

    def test_standard_input_is_read_from_where_it_stands(self) -> None:
        with self.file(b"skipped" + DATUM).open("rb", buffering=0) as source:
            source.seek(7)
            tail = subprocess.check_output(command_line("slice", "--offset=-5"), stdin=source)
        self.assertEqual(tail, VALUE[-5:])

    def test_a_closed_pipe_ends_it_in_silence(self) -> None:
        with subprocess.Popen(command_line("decompress", self.file(DATUM)),
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
            assert child.stdout and child.stderr
            child.stdout.close()
            self.assertEqual(child.stderr.read(), b"")
        self.assertEqual(child.returncode, -signal.SIGPIPE)

    @unittest.skipUnless(os.path.exists("/dev/full"), "needs /dev/full")
    def test_a_full_device(self) -> None:
        self.fails("No space left", "decompress", "-o", "/dev/full", stdin=plain_datum(b"a"))

    def test_a_write_that_fails_leaves_no_file(self) -> None:
        dump = b"".join(b"7\t%d\t\\\\x%s\n" % (n, b"ff" * 1996) for n in range(100))
        for command, contents in (("compress", VALUE), ("decompress", DATUM), ("export", dump)):
            done = subprocess.run(
                command_line(command, "-o", self.folder / "out"), input=contents,
                capture_output=True,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)))
            self.assertEqual(done.returncode, 1)
            self.assertIn(b"File too large", done.stderr)
            self.assertEqual([path for path in self.folder.rglob("*") if path.is_file()], [])

    def start_writing(self, ignored: int = 0) -> subprocess.Popen[bytes]:
        """Returns once part of the value is on disk."""
        def set_signals() -> None:
            for number in SIGNALS:
                signal.signal(number, signal.SIG_IGN if number == ignored else signal.SIG_DFL)

        child = subprocess.Popen(command_line("decompress", "-o", "out"), cwd=self.folder,
                                 stdin=subprocess.PIPE, stderr=subprocess.PIPE,
                                 preexec_fn=set_signals)
        assert child.stdin
        child.stdin.write(DATUM[:-1])
        child.stdin.flush()
        while not any(path.stat().st_size for path in self.folder.iterdir()):
            self.assertIsNone(child.poll())
            time.sleep(0.005)
        self.assertNotIn("out", self.names())
        return child

    def test_an_interrupt_leaves_no_file(self) -> None:
        for number in SIGNALS:
            with self.start_writing() as child:
                child.send_signal(number)
                self.assertEqual(child.wait(), -number)
            self.assertEqual(self.names(), [])

    def test_an_ignored_signal_stays_ignored(self) -> None:
        child = self.start_writing(ignored=signal.SIGHUP)
        child.send_signal(signal.SIGHUP)
        child.communicate(DATUM[-1:])
        self.assert_same((self.folder / "out").read_bytes(), VALUE)

    def test_a_file_that_appears_meanwhile_is_kept(self) -> None:
        child = self.start_writing()
        out = self.file(b"theirs", "out")
        self.assertIn(b"already exists", child.communicate(DATUM[-1:])[1])
        self.assertEqual((child.returncode, out.read_bytes()), (1, b"theirs"))
        self.assertEqual(self.names(), ["out"])


class Terminals(CommandTest):
    def on_terminal(self, *arguments: Argument) -> tuple[int, bytes]:
        """The exit status, and what the terminal showed."""
        screen, terminal = pty.openpty()

        def watch() -> bytes:
            shown = b""
            try:
                while piece := os.read(screen, 4096):
                    shown += piece
            except OSError:  # How Linux says that the other side has closed.
                pass
            return shown

        with ThreadPoolExecutor() as pool:
            shown = pool.submit(watch)
            status = subprocess.call(command_line(*arguments), stdin=terminal, stdout=terminal,
                                     stderr=terminal)
            os.close(terminal)
        os.close(screen)
        return status, shown.result()

    def test_only_text_goes_to_a_terminal(self) -> None:
        text = self.file(plain_datum("grüße".encode()), "text")
        binary = self.file(plain_datum(b"a\x1b[2J\0"), "binary")
        self.assertEqual(self.on_terminal("decompress", "-q", text), (0, "grüße".encode()))
        self.assertEqual(self.on_terminal("decompress", "-qf", binary), (0, b"a\x1b[2J\0"))
        for command in ("compress", "decompress", "slice", "index"):
            status, shown = self.on_terminal(command, "-q", binary)
            self.assertEqual(status, 1)
            self.assertRegex(shown, b"^pglz: binary output is not written to a terminal")

    def test_it_does_not_wait_for_typing_unasked(self) -> None:
        self.assertEqual(self.on_terminal("decompress")[0], 2)

    def test_progress_counts_while_it_waits(self) -> None:
        with subprocess.Popen(command_line("decompress", "--progress", "-o", os.devnull),
                              stdin=subprocess.PIPE, stderr=subprocess.PIPE) as child:
            assert child.stdin and child.stderr
            datum = plain_datum(bytes(3_500_000))
            child.stdin.write(datum[:-1])
            child.stdin.flush()
            self.assertTrue(any(b"decompressing, 3 MB" in line for line in child.stderr))
            child.communicate(datum[-1:])
        self.assertEqual(child.returncode, 0)
