#include "support/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <system_error>

namespace lab {

int checked(int result, const std::string& what) {
  if (result < 0) {
    throw std::system_error(errno, std::generic_category(), what);
  }
  return result;
}

std::string read_file(const std::string& path) {
  const int fd = checked(open(path.c_str(), O_RDONLY | O_CLOEXEC), path);
  std::string content;
  std::array<char, 4096> block{};
  ssize_t size = 0;
  while ((size = read(fd, block.data(), block.size())) > 0) {
    content.append(block.data(), static_cast<size_t>(size));
  }
  close(fd);
  checked(static_cast<int>(size), path);
  return content;
}

void write_file(const std::string& path, const std::string& content) {
  const int fd = checked(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644), path);
  const ssize_t size = write(fd, content.data(), content.size());
  close(fd);
  checked(static_cast<int>(size), "writing \"" + content + "\" to " + path);
}

bool exists(const std::string& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0;
}

void remove_tree(const std::string& path) {
  std::filesystem::remove_all(path);
}

std::vector<std::string> list_directory(const std::string& path) {
  std::vector<std::string> names;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(path, absent)) {
    names.push_back(entry.path().filename());
  }
  std::sort(names.begin(), names.end());
  return names;
}

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> pieces;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    if (end > start) {
      pieces.push_back(text.substr(start, end - start));
    }
    start = end + 1;
  }
  return pieces;
}

}  // namespace lab
