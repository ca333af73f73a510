#include "support/process.hpp"

#include <fcntl.h>
#include <grp.h>
#include <pty.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

#include "support/files.hpp"

namespace lab {
namespace {

constexpr uid_t kNobody = 65534;
constexpr unsigned kLongestRunSeconds = 180;

[[noreturn]] void become(const std::string& command, RunOptions options) {
  std::vector<std::string> words = split(command, ' ');
  std::vector<char*> argv(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) {
    argv[i] = words[i].data();
  }
  clearenv();
  setenv("PATH", "/usr/local/bin:/usr/sbin:/usr/bin", 1);
  setenv("LANG", "C.UTF-8", 1);
  setenv("TERM", "xterm", 1);
  for (std::string& assignment : options.environment) {
    putenv(assignment.data());
  }
  // The alarm survives exec, so a program that hangs fails one test and not the whole run.
  alarm(kLongestRunSeconds);
  if (!options.as_nobody ||
      (setgroups(0, nullptr) == 0 && setgid(kNobody) == 0 && setuid(kNobody) == 0)) {
    execvp(argv[0], argv.data());
  }
  perror(command.c_str());
  _exit(127);
}

int capture_file() {
  const int fd = checked(memfd_create("output", MFD_CLOEXEC), "memfd_create");
  checked(fcntl(fd, F_SETFL, O_APPEND), "fcntl");
  return fd;
}

std::string content_of(int fd) {
  return read_file("/proc/self/fd/" + std::to_string(fd));
}

std::string drain(int terminal) {
  std::string text;
  std::array<char, 4096> block{};
  for (ssize_t size = 0; (size = read(terminal, block.data(), block.size())) > 0;) {
    text.append(block.data(), static_cast<size_t>(size));
  }
  return text;
}

}  // namespace

Process::Process(const std::string& command, const RunOptions& options)
    : out_(capture_file()), err_(capture_file()) {
  int output = out_;
  if (options.on_terminal) {
    checked(openpty(&terminal_, &output, nullptr, nullptr, nullptr), "openpty");
  }
  pid_ = checked(fork(), "fork");
  if (pid_ == 0) {
    dup2(output, STDOUT_FILENO);
    dup2(err_, STDERR_FILENO);
    become(command, options);
  }
  if (options.on_terminal) {
    close(output);
  }
}

Process::~Process() {
  if (pid_ != 0) {
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }
  close(out_);
  close(err_);
  if (terminal_ >= 0) {
    close(terminal_);
  }
}

void Process::signal(int number) const {
  if (pid_ == 0) {
    throw std::logic_error("the process has ended");
  }
  checked(kill(pid_, number), "kill");
}

std::string Process::text_so_far() const {
  return content_of(out_) + content_of(err_);
}

Outcome Process::wait() {
  const std::string shown = terminal_ >= 0 ? drain(terminal_) : "";
  int status = 0;
  checked(waitpid(pid_, &status, 0), "waitpid");
  pid_ = 0;
  return {.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          .out = shown + content_of(out_),
          .err = content_of(err_)};
}

Outcome run(const std::string& command, const RunOptions& options) {
  return Process(command, options).wait();
}

std::string must(const std::string& command) {
  const Outcome outcome = run(command);
  // iproute2 6.1's dcb says this after a write that went through, if a new second began since its
  // read: it numbers requests by the clock, and takes the read's acknowledgement for the answer.
  if (outcome.status != 0 && outcome.err != "Attribute write: Protocol error\n") {
    throw std::runtime_error(command + " exited with " + std::to_string(outcome.status) + ":\n" +
                             outcome.text());
  }
  return outcome.out;
}

}  // namespace lab
