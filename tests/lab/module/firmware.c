// SPDX-License-Identifier: GPL-2.0
// What all firmware has in common: named values, and commands that are counted and can go wrong.
#include <linux/delay.h>

#include "lab.h"

static const struct lab_family* family_of(const struct lab_function* fn) {
  return fn->card.model->family;
}

static long* numbers_in(void* firmware, const struct lab_value* value) {
  return firmware + value->offset;
}

static void element_key(const struct lab_value* value, size_t index, char key[LAB_KEY_SIZE]) {
  if (value->count == 1) {
    strscpy(key, value->name, LAB_KEY_SIZE);
  } else {
    snprintf(key, LAB_KEY_SIZE, "%s.%zu", value->name, index);
  }
}

static bool fault_strikes(struct lab_function* fn, enum lab_fault_kind kind, const char* reg) {
  struct lab_fault* fault = &fn->card.faults[kind];
  if (!fault->count || (fault->only_register && strcmp(fault->only_register, reg))) {
    return false;
  }
  if (fault->skip) {
    fault->skip--;
    return false;
  }
  if (fault->count > 0) {
    fault->count--;
  }
  lab_count(fn, LAB_FAULTS);
  return true;
}

int lab_firmware_enter(struct lab_function* fn, const char* reg, enum lab_access access) {
  struct lab_card* card = &fn->card;
  if (card->command_ms && !card->probing) {
    // msleep would round 1 ms up to two ticks.
    usleep_range(card->command_ms * USEC_PER_MSEC, card->command_ms * USEC_PER_MSEC);
  }
  mutex_lock(&fn->firmware_lock);
  memcpy(card->firmware_before, card->firmware, family_of(fn)->firmware_size);
  card->ignoring = false;
  if (card->probing) {
    return 0;
  }
  lab_count(fn, access == LAB_WRITE ? LAB_WRITES : LAB_READS);
  if (fault_strikes(fn, access == LAB_WRITE ? LAB_REFUSE : LAB_REFUSE_READS, reg)) {
    mutex_unlock(&fn->firmware_lock);
    return -EINVAL;
  }
  card->ignoring = access == LAB_WRITE && fault_strikes(fn, LAB_IGNORE, reg);
  return 0;
}

static void record_changes(struct lab_function* fn) {
  for (const struct lab_value* value = family_of(fn)->values; value->name; value++) {
    const long* before = numbers_in(fn->card.firmware_before, value);
    const long* now = numbers_in(fn->card.firmware, value);
    for (size_t i = 0; i < value->count; i++) {
      if (before[i] != now[i]) {
        char key[LAB_KEY_SIZE];
        element_key(value, i, key);
        lab_record(fn, key, now[i]);
      }
    }
  }
}

void lab_firmware_leave(struct lab_function* fn) {
  struct lab_card* card = &fn->card;
  if (card->ignoring) {
    memcpy(card->firmware, card->firmware_before, family_of(fn)->firmware_size);
  } else if (!card->probing) {
    record_changes(fn);
  }
  mutex_unlock(&fn->firmware_lock);
}

// The name of an array sets all of it, and "name.N" one element.
int lab_firmware_set(struct lab_function* fn, const char* key, long number) {
  int err = -EINVAL;
  mutex_lock(&fn->firmware_lock);
  for (const struct lab_value* value = family_of(fn)->values; value->name; value++) {
    for (size_t i = 0; i < value->count; i++) {
      char element[LAB_KEY_SIZE];
      element_key(value, i, element);
      if (!strcmp(key, value->name) || !strcmp(key, element)) {
        numbers_in(fn->card.firmware, value)[i] = number;
        err = 0;
      }
    }
  }
  mutex_unlock(&fn->firmware_lock);
  return err;
}

void lab_firmware_forget(struct lab_function* fn) {
  mutex_lock(&fn->firmware_lock);
  memcpy(fn->card.firmware, fn->card.power_on, family_of(fn)->firmware_size);
  mutex_unlock(&fn->firmware_lock);
}

void lab_firmware_show(struct lab_function* fn, struct seq_file* out) {
  mutex_lock(&fn->firmware_lock);
  for (const struct lab_value* value = family_of(fn)->values; value->name; value++) {
    seq_printf(out, "%s=", value->name);
    for (size_t i = 0; i < value->count; i++) {
      seq_printf(out, "%s%ld", i ? "," : "", numbers_in(fn->card.firmware, value)[i]);
    }
    seq_putc(out, '\n');
  }
  mutex_unlock(&fn->firmware_lock);
}
