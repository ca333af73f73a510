// SPDX-License-Identifier: GPL-2.0
// The carrier: on while the interface is up, the cable is in and the link has trained.
#include "lab.h"

void lab_link_update(struct lab_function* fn) {
  const struct lab_card* card = &fn->card;
  mutex_lock(&fn->link_lock);
  for (int i = 0; i < LAB_MAX_NETDEVS && card->netdevs[i]; i++) {
    struct net_device* netdev = card->netdevs[i];
    bool carrier = netif_running(netdev) && card->cable && !card->training;
    if (carrier == netif_carrier_ok(netdev)) {
      continue;
    }
    lab_record(fn, i ? "port2_carrier" : "carrier", carrier);
    if (carrier) {
      netif_carrier_on(netdev);
    } else {
      fn->card.wire_drops += !card->rebuilding;
      netif_carrier_off(netdev);
    }
  }
  mutex_unlock(&fn->link_lock);
}

static void finish_training(struct lab_function* fn) {
  if (fn->card.model->family->link_trained) {
    fn->card.model->family->link_trained(fn);
  }
  fn->card.training = false;
  lab_link_update(fn);
}

static void training_timer(struct work_struct* work) {
  finish_training(container_of(work, struct lab_function, link_work.work));
}

void lab_link_drop(struct lab_function* fn) {
  cancel_delayed_work_sync(&fn->link_work);
  fn->card.training = true;
  lab_link_update(fn);
}

void lab_link_train(struct lab_function* fn, unsigned int ms) {
  if (ms) {
    mod_delayed_work(system_wq, &fn->link_work, msecs_to_jiffies(ms));
  } else {
    finish_training(fn);
  }
}

void lab_link_init(struct lab_function* fn) {
  mutex_init(&fn->link_lock);
  INIT_DELAYED_WORK(&fn->link_work, training_timer);
}
