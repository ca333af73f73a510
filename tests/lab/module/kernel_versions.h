// SPDX-License-Identifier: GPL-2.0
// What differs between the lab's two kernels, 6.1 and 6.12. No other file asks for the version.
#pragma once

#include <linux/pci.h>
#include <linux/version.h>

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 12, 0)

// Wraps a statement that names what the headers of 6.1 lack.
#define LAB_SINCE_6_12(statement) statement

static inline int lab_set_driver_override(struct pci_dev* pdev, const char* name) {
  return device_set_driver_override(&pdev->dev, name);
}

#else

#define LAB_SINCE_6_12(statement)

static inline int lab_set_driver_override(struct pci_dev* pdev, const char* name) {
  return driver_set_override(&pdev->dev, &pdev->driver_override, name, strlen(name));
}

#endif
