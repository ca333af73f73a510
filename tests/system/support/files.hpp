#pragma once

#include <string>
#include <vector>

// Like all of the harness, these throw when the lab itself fails, which fails the test.
namespace lab {

std::string read_file(const std::string& path);
void write_file(const std::string& path, const std::string& content);
bool exists(const std::string& path);
void remove_tree(const std::string& path);

// Sorted names; none if the directory is absent.
std::vector<std::string> list_directory(const std::string& path);

// Leaves out empty pieces.
std::vector<std::string> split(const std::string& text, char separator);

// Throws errno if a system call returned a negative result.
int checked(int result, const std::string& what);

}  // namespace lab
