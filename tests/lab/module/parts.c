// SPDX-License-Identifier: GPL-2.0
// Adds and removes what follows a netdev: the RDMA device, and files of the driver.
#include "lab.h"

static const struct lab_part* const* parts_of(const struct lab_function* fn) {
  return fn->card.model->family->parts;
}

static int index_of(const struct lab_function* fn, const char* name) {
  for (int i = 0; parts_of(fn)[i]; i++) {
    if (!strcmp(parts_of(fn)[i]->name, name)) {
      return i;
    }
  }
  return -EINVAL;
}

static unsigned long wanted_parts(const struct lab_function* fn, bool with_rdma) {
  const struct lab_card* card = &fn->card;
  unsigned long wanted = 0;
  for (int i = 0; card->bound && parts_of(fn)[i]; i++) {
    const struct lab_part* part = parts_of(fn)[i];
    bool other_driver = card->vendor_stack ? part->inbox_only : part->vendor_only;
    if (!other_driver && (with_rdma || !part->needs_rdma)) {
      wanted |= BIT(i);
    }
  }
  return wanted & ~card->held_parts;
}

static void remove_all_but(struct lab_function* fn, unsigned long kept) {
  unsigned long* present = &fn->card.present_parts;
  while (*present & ~kept) {
    int last = __fls(*present & ~kept);
    parts_of(fn)[last]->remove(fn);
    *present &= ~BIT(last);
  }
}

int lab_hold_part(struct lab_function* fn, const char* name, bool hold) {
  int index = index_of(fn, name);
  if (index < 0) {
    return index;
  }
  __assign_bit(index, &fn->card.held_parts, hold);
  return 0;
}

int lab_update_parts(struct lab_function* fn) {
  struct lab_card* card = &fn->card;
  bool second_lag_member = card->lag_peer && !card->lag_name[0];
  bool rdma_held = card->held_parts & BIT(index_of(fn, lab_rdma_part.name));
  unsigned long wanted = wanted_parts(fn, !second_lag_member && !rdma_held);

  remove_all_but(fn, wanted);
  while (wanted & ~card->present_parts) {
    int next = __ffs(wanted & ~card->present_parts);
    int err = parts_of(fn)[next]->add(fn);
    if (err) {
      return err;
    }
    card->present_parts |= BIT(next);
  }
  return 0;
}

void lab_remove_rdma_parts(struct lab_function* fn) {
  remove_all_but(fn, wanted_parts(fn, false));
}
