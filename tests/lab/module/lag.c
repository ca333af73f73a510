// SPDX-License-Identifier: GPL-2.0
// RoCE LAG: two ports give up their RDMA devices for a single one on the first port.
#include "lab.h"

int lab_lag_create(struct lab_function* first, struct lab_function* second, const char* name) {
  if (first == second || !first->card.bound || !second->card.bound || first->card.lag_peer ||
      second->card.lag_peer) {
    return -EINVAL;
  }
  lab_remove_rdma_parts(first);
  lab_remove_rdma_parts(second);
  first->card.lag_peer = second;
  second->card.lag_peer = first;
  strscpy(first->card.lag_name, name, sizeof(first->card.lag_name));
  return lab_update_parts(first);
}

int lab_lag_fail_over(struct lab_function* first) {
  struct lab_card* card = &first->card;
  if (!card->lag_name[0] || !card->rdma) {
    return -EINVAL;
  }
  bool first_is_active = rcu_access_pointer(card->rdma->port_data[1].netdev) == card->netdevs[0];
  struct lab_card* next = first_is_active ? &card->lag_peer->card : card;
  return ib_device_set_netdev(card->rdma, next->netdevs[0], 1);
}

int lab_lag_dissolve(struct lab_function* member) {
  struct lab_function* members[] = {member, member->card.lag_peer};
  if (!members[1]) {
    return -EINVAL;
  }
  for (size_t i = 0; i < ARRAY_SIZE(members); i++) {
    lab_remove_rdma_parts(members[i]);
    members[i]->card.lag_peer = NULL;
    members[i]->card.lag_name[0] = '\0';
  }
  return lab_update_parts(members[0]) ?: lab_update_parts(members[1]);
}
