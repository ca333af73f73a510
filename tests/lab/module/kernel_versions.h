// SPDX-License-Identifier: GPL-2.0
// What differs between the lab's kernels: 6.1, 6.12 and 7. No other file asks for the version.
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

#if LINUX_VERSION_CODE >= KERNEL_VERSION(7, 0, 0)

#define LAB_SINCE_7(statement) statement
#define LAB_BNXT_HSI_HEADER "linux/bnxt/hsi.h"
#define LAB_ICE_EVENT iidc_rdma_event

// The init functions of fwctl's modules, which Kbuild renames.
int lab_fwctl_init(void);
int lab_mlx5_fwctl_init(void);

static inline int __init lab_fwctl_start(void) {
  return lab_fwctl_init() ?: lab_mlx5_fwctl_init();
}

#else

#define LAB_SINCE_7(statement)
#define LAB_BNXT_HSI_HEADER "net/ethernet/broadcom/bnxt/bnxt_hsi.h"
#define LAB_ICE_EVENT iidc_event

static inline int lab_fwctl_start(void) {
  return 0;
}

#endif
