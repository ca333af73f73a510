#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "rdma_qos/base/result.hpp"

namespace rdma_qos {

Result<std::string> read_file(const std::string& path);

/// The start of a file that a user named. Anything but a regular file is refused, as it could
/// block. `what` names the file in an error, as in "the profile".
Result<std::string> read_regular_file(const std::string& path, std::size_t most_bytes,
                                      std::string_view what);
/// The one decimal or 0x number in an attribute's text. An empty read is EIO, never zero.
Result<std::uint64_t> number_in(const Result<std::string>& text, const std::string& path);
Result<std::uint64_t> read_number(const std::string& path);
/// False, with errno set, if not all of it could be written.
bool write_all(int descriptor, std::string_view text);

/// Creates or replaces a world-readable file, so that no reader ever sees half of it. With
/// `is_durable`, a power cut leaves no half either.
Result<> replace_file(const std::string& path, std::string_view text, bool is_durable = false);

bool path_exists(const std::string& path);
/// Sorted; empty if the directory cannot be read.
std::vector<std::string> list_directory(const std::string& path);

}  // namespace rdma_qos
