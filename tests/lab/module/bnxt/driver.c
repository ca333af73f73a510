// SPDX-License-Identifier: GPL-2.0
#include "lab.h"

struct lab_family lab_bnxt_family = {.driver.name = "bnxt_en"};
