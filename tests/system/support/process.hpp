#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace lab {

struct Outcome {
  int status = 0;  // 128 + N after signal N
  std::string out;
  std::string err;

  std::string text() const { return out + err; }
};

struct RunOptions {
  bool as_nobody = false;
  bool on_terminal = false;  // for standard output
  std::vector<std::string> environment;
};

// A program that is killed when this object goes. The command is split at spaces; no shell sees it.
class Process {
 public:
  explicit Process(const std::string& command, const RunOptions& options = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  [[nodiscard]] pid_t pid() const { return pid_; }
  void signal(int number) const;
  std::string text_so_far() const;
  Outcome wait();

 private:
  pid_t pid_ = 0;
  int out_;
  int err_;
  int terminal_ = -1;
};

Outcome run(const std::string& command, const RunOptions& options = {});

// For setting a scene: throws unless the command succeeds, and gives its output.
std::string must(const std::string& command);

}  // namespace lab
