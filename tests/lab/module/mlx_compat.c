// SPDX-License-Identifier: GPL-2.0
// NVIDIA's driver stack always loads a module of this name, which is how it can be recognised.
#include <linux/module.h>

MODULE_DESCRIPTION("Empty stand-in for the marker module of NVIDIA's driver stack");
MODULE_LICENSE("GPL");
