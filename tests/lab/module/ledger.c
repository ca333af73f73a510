// SPDX-License-Identifier: GPL-2.0
// What was done to a card: counters, and the history of its values.
#include <linux/vmalloc.h>

#include "lab.h"

#define HISTORY_CAPACITY 8192

static const char* const counter_names[LAB_COUNTERS] = {
    [LAB_READS] = "reads",
    [LAB_WRITES] = "writes",
    [LAB_FAULTS] = "faults",
    [LAB_BOUNCES] = "bounces",
};

void lab_count(struct lab_function* fn, enum lab_counter counter) {
  spin_lock(&fn->ledger_lock);
  fn->ledger.counters[counter]++;
  if (counter == LAB_WRITES) {
    fn->ledger.last_write_ns = ktime_get_ns();
  }
  spin_unlock(&fn->ledger_lock);
}

void lab_record(struct lab_function* fn, const char* key, long value) {
  struct lab_ledger* ledger = &fn->ledger;
  spin_lock(&fn->ledger_lock);
  if (ledger->length < HISTORY_CAPACITY) {
    struct lab_history_entry* entry = &ledger->history[ledger->length++];
    entry->time_ns = ktime_get_ns();
    entry->value = value;
    strscpy(entry->key, key, sizeof(entry->key));
  } else {
    ledger->overflowed = true;
  }
  spin_unlock(&fn->ledger_lock);
}

int lab_ledger_clear(struct lab_function* fn) {
  struct lab_history_entry* history =
      fn->ledger.history ?: vmalloc(HISTORY_CAPACITY * sizeof(*history));
  if (!history) {
    return -ENOMEM;
  }
  spin_lock(&fn->ledger_lock);
  fn->ledger = (struct lab_ledger){.history = history};
  spin_unlock(&fn->ledger_lock);
  return 0;
}

void lab_ledger_show_counters(struct lab_function* fn, struct seq_file* out) {
  spin_lock(&fn->ledger_lock);
  for (int i = 0; i < LAB_COUNTERS; i++) {
    seq_printf(out, "%s=%llu\n", counter_names[i], fn->ledger.counters[i]);
  }
  seq_printf(out, "last_write_ns=%llu\n", fn->ledger.last_write_ns);
  seq_printf(out, "history_overflowed=%d\n", fn->ledger.overflowed);
  spin_unlock(&fn->ledger_lock);
}

void lab_ledger_show_history(struct lab_function* fn, struct seq_file* out) {
  spin_lock(&fn->ledger_lock);
  for (size_t i = 0; i < fn->ledger.length; i++) {
    const struct lab_history_entry* entry = &fn->ledger.history[i];
    seq_printf(out, "%llu %s %ld\n", entry->time_ns, entry->key, entry->value);
  }
  spin_unlock(&fn->ledger_lock);
}
