#include "rdma_qos/base/files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "rdma_qos/base/descriptor.hpp"
#include "rdma_qos/base/text.hpp"

namespace rdma_qos {

Result<std::string> read_file(const std::string& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) {
    return system_error(errno, path);
  }
  std::string text;
  std::array<char, 4096> buffer{};
  while (true) {
    const ssize_t count = ::read(file.get(), buffer.data(), buffer.size());
    if (count < 0) {
      return system_error(errno, path);
    }
    text.append(buffer.data(), static_cast<std::size_t>(count));
    // Reading on to the end of the file would cost a debugfs attribute a second firmware command.
    if (static_cast<std::size_t>(count) < buffer.size()) {
      return text;
    }
  }
}

Result<std::uint64_t> read_number(const std::string& path) {
  const Result<std::string> text = read_file(path);
  if (!text) {
    return text.error();
  }
  if (const std::optional<std::uint64_t> number = parse_unsigned(*text)) {
    return *number;
  }
  return Error{EIO, path + (text->empty() ? ": the firmware gave no answer" : ": not a number")};
}

Result<> write_attribute(const std::string& path, std::string_view text,
                         const std::function<Result<>()>& last_check) {
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
  if (!file) {
    return system_error(errno, path);
  }
  if (Result<> allowed = last_check(); !allowed) {
    return allowed;
  }
  if (::write(file.get(), text.data(), text.size()) < 0) {
    return system_error(errno, path);
  }
  return {};
}

Result<> replace_file(const std::string& path, std::string_view text) {
  const std::string temporary = path + ".new";
  const auto failure = [&] {
    Error error = system_error(errno, path);
    ::unlink(temporary.c_str());
    return error;
  };
  ::unlink(temporary.c_str());
  const Descriptor file(::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644));
  if (!file || ::fchmod(file.get(), 0644) < 0) {
    return failure();
  }
  while (!text.empty()) {
    const ssize_t count = ::write(file.get(), text.data(), text.size());
    if (count < 0) {
      return failure();
    }
    text.remove_prefix(static_cast<std::size_t>(count));
  }
  if (std::rename(temporary.c_str(), path.c_str()) < 0) {
    return failure();
  }
  return {};
}

bool path_exists(const std::string& path) {
  return ::access(path.c_str(), F_OK) == 0;
}

std::vector<std::string> list_directory(const std::string& path) {
  const auto close = [](DIR* open) { ::closedir(open); };
  const std::unique_ptr<DIR, decltype(close)> directory(::opendir(path.c_str()), close);
  std::vector<std::string> names;
  while (const dirent* entry = directory ? ::readdir(directory.get()) : nullptr) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") {
      names.emplace_back(name);
    }
  }
  std::sort(names.begin(), names.end());
  return names;
}

std::string resolve_path(const std::string& path) {
  std::array<char, PATH_MAX> resolved{};
  return ::realpath(path.c_str(), resolved.data()) == nullptr ? "" : resolved.data();
}

std::string follow_sysfs_link(const std::string& path) {
  std::array<char, PATH_MAX> buffer{};
  const ssize_t size = ::readlink(path.c_str(), buffer.data(), buffer.size());
  if (size <= 0) {
    return "";
  }
  std::string_view target(buffer.data(), static_cast<std::size_t>(size));
  std::string directory = directory_name(path);
  for (; target.starts_with("../"); target.remove_prefix(3)) {
    directory = directory_name(directory);
  }
  return directory.append("/").append(target);
}

std::string base_name(const std::string& path) {
  return path.substr(path.rfind('/') + 1);
}

std::string directory_name(const std::string& path) {
  return path.substr(0, path.rfind('/'));
}

}  // namespace rdma_qos
