// SPDX-License-Identifier: GPL-2.0
// The file "control" of a function. One write is one command: "verb key=value flag ...".
// tests/lab/README.md lists them.
#include <linux/module.h>
#include <linux/rtnetlink.h>

#include "lab.h"

#define MAX_ARGUMENTS 32

struct arguments {
  int count;
  const char* keys[MAX_ARGUMENTS];
  const char* values[MAX_ARGUMENTS];  // empty for a flag
};

static DEFINE_MUTEX(command_lock);

static const char* value_of(const struct arguments* args, const char* key) {
  int index = match_string(args->keys, args->count, key);
  return index < 0 ? NULL : args->values[index];
}

// Leaves the number alone if the key is absent.
static int number_of(const struct arguments* args, const char* key, long* number) {
  return value_of(args, key) ? kstrtol(value_of(args, key), 0, number) : 0;
}

static int copy_name(char* name, size_t size, const char* value) {
  return strscpy(name, value, size) > 0 ? 0 : -EINVAL;
}

static int set_number(struct lab_function* fn, const char* key, long number) {
  struct lab_card* card = &fn->card;
  if (!strcmp(key, "vendor")) {
    card->vendor_stack = number;
  } else if (!strcmp(key, "up")) {
    card->starts_up = number;
  } else if (!strcmp(key, "up_ms")) {
    card->up_ms = number;
  } else if (!strcmp(key, "bounce_ms")) {
    card->bounce_ms = number;
  } else if (!strcmp(key, "command_ms")) {
    card->command_ms = number;
  } else if (!strcmp(key, "cable")) {
    card->cable = number;
    lab_link_update(fn);
  } else {
    return lab_firmware_set(fn, key, number);
  }
  return 0;
}

static int set_one(struct lab_function* fn, const char* key, const char* value) {
  struct lab_card* card = &fn->card;
  if (!strcmp(key, "netdev")) {
    return copy_name(card->netdev_names[0], IFNAMSIZ, value);
  }
  if (!strcmp(key, "netdev2")) {
    return copy_name(card->netdev_names[1], IFNAMSIZ, value);
  }
  if (!strcmp(key, "rdma")) {
    return copy_name(card->rdma_name, sizeof(card->rdma_name), value);
  }
  if (!strcmp(key, "firmware_version")) {
    return copy_name(card->firmware_version, sizeof(card->firmware_version), value);
  }
  if (!strcmp(key, "hold")) {
    return lab_hold_part(fn, value, true);
  }
  long number;
  return kstrtol(value, 0, &number) ?: set_number(fn, key, number);
}

static int do_set(struct lab_function* fn, const struct arguments* args) {
  int err = 0;
  for (int i = 0; !err && i < args->count; i++) {
    err = set_one(fn, args->keys[i], args->values[i]);
  }
  return err;
}

// The model comes first. Firmware values given here are also what the card falls back to.
static int do_plug(struct lab_function* fn, const struct arguments* args) {
  const struct lab_model* model = args->count ? lab_model_named(args->keys[0]) : NULL;
  if (!model) {
    return -EINVAL;
  }
  if (fn->card.model) {
    return -EBUSY;
  }
  int err = lab_insert(fn, model);
  for (int i = 1; !err && i < args->count; i++) {
    if (strcmp(args->keys[i], "unbound")) {
      err = set_one(fn, args->keys[i], args->values[i]);
    }
  }
  if (!err) {
    memcpy(fn->card.power_on, fn->card.firmware, model->family->firmware_size);
    err = value_of(args, "unbound") ? 0 : lab_bind(fn);
  }
  if (err) {
    lab_unplug(fn);
  }
  return err;
}

static int do_unplug(struct lab_function* fn, const struct arguments* args) {
  if (fn->card.model) {
    lab_unplug(fn);
  }
  return 0;
}

static int do_bind(struct lab_function* fn, const struct arguments* args) {
  return lab_bind(fn);
}

static int do_unbind(struct lab_function* fn, const struct arguments* args) {
  lab_unbind(fn);
  return 0;
}

static int do_reload(struct lab_function* fn, const struct arguments* args) {
  lab_unbind(fn);
  if (value_of(args, "lose")) {
    lab_firmware_forget(fn);
  }
  return lab_bind(fn);
}

static int do_forget(struct lab_function* fn, const struct arguments* args) {
  lab_firmware_forget(fn);
  return 0;
}

static int do_flap(struct lab_function* fn, const struct arguments* args) {
  long ms = fn->card.bounce_ms;
  if (number_of(args, "ms", &ms) || !fn->card.bound) {
    return -EINVAL;
  }
  fn->card.rebuilding = value_of(args, "channels");
  lab_link_drop(fn);
  fn->card.rebuilding = false;
  if (value_of(args, "lose")) {
    lab_firmware_forget(fn);
  }
  lab_link_train(fn, ms);
  return 0;
}

static int do_firmware_reset(struct lab_function* fn, const struct arguments* args) {
  const struct lab_family* family = fn->card.model->family;
  long ms = fn->card.bounce_ms;
  if (!family->firmware_reset) {
    return -EOPNOTSUPP;
  }
  if (number_of(args, "ms", &ms) || !fn->card.bound) {
    return -EINVAL;
  }
  // RTNL keeps DCB requests from meeting a driver that is half reset.
  rtnl_lock();
  lab_link_drop(fn);
  lab_firmware_forget(fn);
  family->firmware_reset(fn);
  lab_link_train(fn, ms);
  rtnl_unlock();
  return 0;
}

// The kernel merges carrier changes into one message a second; these are sent one for one.
static int do_link_event(struct lab_function* fn, const struct arguments* args) {
  if (!fn->card.bound || !netif_running(fn->card.netdevs[0])) {
    return -ENETDOWN;
  }
  rtnl_lock();
  netdev_state_change(fn->card.netdevs[0]);
  rtnl_unlock();
  return 0;
}

static int arm_fault(struct lab_function* fn, const struct arguments* args,
                     enum lab_fault_kind kind) {
  struct lab_fault fault = {.count = -1};
  if (number_of(args, "count", &fault.count) || number_of(args, "skip", &fault.skip)) {
    return -EINVAL;
  }
  if (value_of(args, "register")) {
    const char* const* registers = fn->card.model->family->registers;
    int index = match_string(registers, -1, value_of(args, "register"));
    if (index < 0) {
      return index;
    }
    fault.only_register = registers[index];
  }
  mutex_lock(&fn->firmware_lock);
  fn->card.faults[kind] = fault;
  mutex_unlock(&fn->firmware_lock);
  return 0;
}

static int do_refuse(struct lab_function* fn, const struct arguments* args) {
  return arm_fault(fn, args, LAB_REFUSE);
}

static int do_ignore(struct lab_function* fn, const struct arguments* args) {
  return arm_fault(fn, args, LAB_IGNORE);
}

static int do_refuse_reads(struct lab_function* fn, const struct arguments* args) {
  return arm_fault(fn, args, LAB_REFUSE_READS);
}

static int do_heal(struct lab_function* fn, const struct arguments* args) {
  mutex_lock(&fn->firmware_lock);
  memset(fn->card.faults, 0, sizeof(fn->card.faults));
  fn->card.command_ms = 0;
  mutex_unlock(&fn->firmware_lock);
  return 0;
}

static int hold_parts(struct lab_function* fn, const struct arguments* args, bool hold) {
  int err = 0;
  for (int i = 0; !err && i < args->count; i++) {
    err = lab_hold_part(fn, args->keys[i], hold);
  }
  return err ?: lab_update_parts(fn);
}

static int do_hold(struct lab_function* fn, const struct arguments* args) {
  return hold_parts(fn, args, true);
}

static int do_release(struct lab_function* fn, const struct arguments* args) {
  return hold_parts(fn, args, false);
}

static int do_lag(struct lab_function* fn, const struct arguments* args) {
  struct lab_function* peer = lab_function_named(value_of(args, "peer") ?: "");
  return peer ? lab_lag_create(fn, peer, value_of(args, "rdma") ?: "mlx5_bond_%d") : -EINVAL;
}

static int do_fail_over(struct lab_function* fn, const struct arguments* args) {
  return lab_lag_fail_over(fn);
}

static int do_unlag(struct lab_function* fn, const struct arguments* args) {
  return lab_lag_dissolve(fn);
}

static int do_clear(struct lab_function* fn, const struct arguments* args) {
  return lab_ledger_clear(fn);
}

static const struct command {
  const char* verb;
  int (*run)(struct lab_function* fn, const struct arguments* args);
  const char* keys[4];
  bool any_keys;
  bool card_optional;
  bool binds;  // the driver's probe and remove take lab_topology_lock themselves
} commands[] = {
    {"plug", do_plug, .any_keys = true, .card_optional = true, .binds = true},
    {"unplug", do_unplug, .card_optional = true, .binds = true},
    {"bind", do_bind, .binds = true},
    {"unbind", do_unbind, .binds = true},
    {"reload", do_reload, {"lose"}, .binds = true},
    {"set", do_set, .any_keys = true},
    {"forget", do_forget},
    {"flap", do_flap, {"lose", "ms", "channels"}},
    {"firmware_reset", do_firmware_reset, {"ms"}},
    {"link_event", do_link_event},
    {"refuse", do_refuse, {"count", "skip", "register"}},
    {"ignore", do_ignore, {"count", "skip", "register"}},
    {"refuse_reads", do_refuse_reads, {"count", "skip", "register"}},
    {"heal", do_heal},
    {"hold", do_hold, .any_keys = true},
    {"release", do_release, .any_keys = true},
    {"lag", do_lag, {"peer", "rdma"}},
    {"fail_over", do_fail_over},
    {"unlag", do_unlag},
    {"clear", do_clear},
};

static int parse_arguments(const struct command* command, char* text, struct arguments* args) {
  char* word;
  while ((word = strsep(&text, " "))) {
    if (!*word) {
      continue;
    }
    const char* key = strsep(&word, "=");
    if (args->count == MAX_ARGUMENTS ||
        (!command->any_keys && match_string(command->keys, -1, key) < 0)) {
      return -EINVAL;
    }
    args->keys[args->count] = key;
    args->values[args->count++] = word ?: "";
  }
  return 0;
}

static int run_command(struct lab_function* fn, const struct command* command, char* text) {
  struct arguments args = {};
  int err = parse_arguments(command, text, &args);
  if (err) {
    return err;
  }
  if (!fn->card.model && !command->card_optional) {
    return -ENODEV;
  }
  if (command->binds) {
    return command->run(fn, &args);
  }
  mutex_lock(&lab_topology_lock);
  err = command->run(fn, &args);
  mutex_unlock(&lab_topology_lock);
  return err;
}

static ssize_t control_write(struct file* file, const char __user* buffer, size_t size,
                             loff_t* position) {
  char* line = memdup_user_nul(buffer, size);
  if (IS_ERR(line)) {
    return PTR_ERR(line);
  }
  char* rest = strim(line);
  const char* verb = strsep(&rest, " ");
  int err = -EINVAL;
  mutex_lock(&command_lock);
  for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
    if (!strcmp(commands[i].verb, verb)) {
      err = run_command(file->private_data, &commands[i], rest);
    }
  }
  mutex_unlock(&command_lock);
  kfree(line);
  return err ?: size;
}

const struct file_operations lab_control_fops = {
    .owner = THIS_MODULE,
    .open = simple_open,
    .write = control_write,
};
