#include "support/lab_test.hpp"
