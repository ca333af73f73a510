// SPDX-License-Identifier: GPL-2.0
#include "lab.h"

struct lab_family lab_ice_family = {.driver.name = "ice"};
