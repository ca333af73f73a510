// SPDX-License-Identifier: GPL-2.0
// An RDMA device that is real to ib_core, rdma_cm and uverbs. A process can make a queue pair on
// it, which carries nothing.
#include <linux/module.h>
#include <rdma/ib_mad.h>

#include "lab.h"

struct lab_rdma {
  struct ib_device ibdev;
};

struct lab_ucontext {
  struct ib_ucontext ibucontext;
};

struct lab_pd {
  struct ib_pd ibpd;
};

struct lab_cq {
  struct ib_cq ibcq;
};

struct lab_qp {
  struct ib_qp ibqp;
};

static const struct lab_card* card_of(struct ib_device* ibdev) {
  return &lab_function_of(ibdev->dev.parent)->card;
}

static bool is_infiniband(struct ib_device* ibdev) {
  return card_of(ibdev)->model->role == LAB_INFINIBAND;
}

static bool is_raw(struct ib_device* ibdev) {
  return card_of(ibdev)->model->role == LAB_SWITCHDEV || card_of(ibdev)->model->role == LAB_NO_ROCE;
}

// NULL for a port that has none.
static struct net_device* netdev_of(struct ib_device* ibdev, u32 port) {
  const struct lab_card* card = card_of(ibdev);
  if (card->model->role == LAB_AFFILIATING && port == 2) {
    return lab_function_beside(lab_function_of(ibdev->dev.parent), 1)->card.netdevs[0];
  }
  return card->model->role == LAB_NO_NETDEV ? NULL : card->netdevs[port - 1];
}

static int query_device(struct ib_device* ibdev, struct ib_device_attr* attr,
                        struct ib_udata* udata) {
  attr->vendor_id = card_of(ibdev)->model->vendor_id;
  attr->vendor_part_id = card_of(ibdev)->model->device_id;
  // The functions of one card share this.
  attr->sys_image_guid =
      cpu_to_be64(0x0200000000000000ULL | PCI_SLOT(to_pci_dev(ibdev->dev.parent)->devfn));
  attr->max_pkeys = 1;
  return 0;
}

static int query_port(struct ib_device* ibdev, u32 port, struct ib_port_attr* attr) {
  bool active = netdev_of(ibdev, port) && netif_carrier_ok(netdev_of(ibdev, port));
  attr->state = active ? IB_PORT_ACTIVE : IB_PORT_DOWN;
  attr->phys_state = active ? IB_PORT_PHYS_STATE_LINK_UP : IB_PORT_PHYS_STATE_DISABLED;
  attr->max_mtu = IB_MTU_4096;
  attr->active_mtu = IB_MTU_1024;
  attr->active_width = IB_WIDTH_4X;
  attr->active_speed = IB_SPEED_EDR;
  attr->gid_tbl_len = is_raw(ibdev) ? 0 : 16;
  attr->pkey_tbl_len = 1;
  return 0;
}

// Without RDMA_CORE_CAP_IB_MAD the core creates no management queue pair.
static int get_port_immutable(struct ib_device* ibdev, u32 port, struct ib_port_immutable* out) {
  const u32 roce =
      RDMA_CORE_CAP_PROT_ROCE | RDMA_CORE_CAP_PROT_ROCE_UDP_ENCAP | RDMA_CORE_CAP_ETH_AH;
  out->core_cap_flags = RDMA_CORE_CAP_IB_CM | (is_infiniband(ibdev) ? RDMA_CORE_CAP_PROT_IB : roce);
  out->gid_tbl_len = 16;
  if (is_raw(ibdev)) {
    out->core_cap_flags = RDMA_CORE_PORT_RAW_PACKET;
    out->gid_tbl_len = 0;
  }
  out->pkey_tbl_len = 1;
  return 0;
}

static enum rdma_link_layer get_link_layer(struct ib_device* ibdev, u32 port) {
  return is_infiniband(ibdev) ? IB_LINK_LAYER_INFINIBAND : IB_LINK_LAYER_ETHERNET;
}

static int query_pkey(struct ib_device* ibdev, u32 port, u16 index, u16* pkey) {
  *pkey = IB_DEFAULT_PKEY_FULL;
  return 0;
}

static int query_gid(struct ib_device* ibdev, u32 port, int index, union ib_gid* gid) {
  memset(gid, 0, sizeof(*gid));
  return 0;
}

static int accept_gid(const struct ib_gid_attr* attr, void** context) {
  return 0;
}

static int accept_ucontext(struct ib_ucontext* context, struct ib_udata* udata) {
  return 0;
}

static void forget_ucontext(struct ib_ucontext* context) {}

// Only uverbs passes `udata`. Users in the kernel would go on to need more than there is.
static int alloc_pd(struct ib_pd* pd, struct ib_udata* udata) {
  return udata ? 0 : -EOPNOTSUPP;
}

static int create_qp(struct ib_qp* qp, struct ib_qp_init_attr* attr, struct ib_udata* udata) {
  // 0 and 1 are the numbers of the management queue pairs.
  static atomic_t last_number = ATOMIC_INIT(1);
  qp->qp_num = atomic_inc_return(&last_number);
  atomic_inc(&lab_function_of(qp->device->dev.parent)->card.queue_pairs);
  return 0;
}

static int destroy_qp(struct ib_qp* qp, struct ib_udata* udata) {
  atomic_dec(&lab_function_of(qp->device->dev.parent)->card.queue_pairs);
  return 0;
}

// nldev asks this of each queue pair that it lists, and mlx5 asks its firmware.
static int query_qp(struct ib_qp* qp, struct ib_qp_attr* attr, int mask,
                    struct ib_qp_init_attr* init_attr) {
  lab_count(lab_function_of(qp->device->dev.parent), LAB_READS);
  memset(attr, 0, sizeof(*attr));
  return 0;
}

// These stand in for verbs of many signatures, since they look at no argument.
static long accept(void) {
  return 0;
}
#define ACCEPTED(verb) .verb = (void*)accept

static long refuse(void) {
  return -EOPNOTSUPP;
}
#define REFUSED(verb) .verb = (void*)refuse

static const struct ib_device_ops device_ops = {
    .owner = THIS_MODULE,
    .driver_id = RDMA_DRIVER_UNKNOWN,
    .uverbs_abi_ver = 1,
    .query_device = query_device,
    .query_port = query_port,
    .get_port_immutable = get_port_immutable,
    .get_link_layer = get_link_layer,
    .query_pkey = query_pkey,
    .query_gid = query_gid,
    .add_gid = accept_gid,
    .del_gid = accept_gid,
    // The first two bring the uverbs device; the third allows a move between namespaces.
    .alloc_ucontext = accept_ucontext,
    .dealloc_ucontext = forget_ucontext,
    .disassociate_ucontext = forget_ucontext,
    .alloc_pd = alloc_pd,
    .create_qp = create_qp,
    .destroy_qp = destroy_qp,
    .query_qp = query_qp,
    ACCEPTED(dealloc_pd),
    ACCEPTED(create_cq),
    ACCEPTED(destroy_cq),
    REFUSED(modify_qp),
    REFUSED(post_send),
    REFUSED(post_recv),
    REFUSED(poll_cq),
    REFUSED(req_notify_cq),
    REFUSED(get_dma_mr),
    REFUSED(reg_user_mr),
    REFUSED(dereg_mr),
    INIT_RDMA_OBJ_SIZE(ib_ucontext, lab_ucontext, ibucontext),
    INIT_RDMA_OBJ_SIZE(ib_pd, lab_pd, ibpd),
    INIT_RDMA_OBJ_SIZE(ib_cq, lab_cq, ibcq),
    INIT_RDMA_OBJ_SIZE(ib_qp, lab_qp, ibqp),
};

static int add_device(struct lab_function* fn) {
  struct lab_card* card = &fn->card;
  struct lab_rdma* rdma = ib_alloc_device(lab_rdma, ibdev);
  if (!rdma) {
    return -ENOMEM;
  }
  struct ib_device* ibdev = &rdma->ibdev;
  ibdev->node_type = RDMA_NODE_IB_CA;
  ibdev->node_guid = cpu_to_be64(0x0200000000000000ULL | fn->pdev->devfn);
  ibdev->phys_port_cnt = card->netdevs[1] || card->model->role == LAB_AFFILIATING ? 2 : 1;
  ibdev->num_comp_vectors = 1;
  ibdev->dev.parent = &fn->pdev->dev;
  ib_set_device_ops(ibdev, &device_ops);
  if (card->model->family->rdma_ops) {
    ib_set_device_ops(ibdev, card->model->family->rdma_ops);
  }

  int err = 0;
  for (u32 port = 1; !err && !is_infiniband(ibdev) && port <= ibdev->phys_port_cnt; port++) {
    err = ib_device_set_netdev(ibdev, netdev_of(ibdev, port), port);
  }
  if (!err) {
    err = ib_register_device(ibdev, card->lag_name[0] ? card->lag_name : card->rdma_name, NULL);
  }
  if (err) {
    ib_dealloc_device(ibdev);
    return err;
  }
  card->rdma = ibdev;
  return 0;
}

static void remove_device(struct lab_function* fn) {
  ib_unregister_device(fn->card.rdma);
  ib_dealloc_device(fn->card.rdma);
  fn->card.rdma = NULL;
}

const struct lab_part lab_rdma_part = {
    .name = "rdma",
    .needs_rdma = true,
    .add = add_device,
    .remove = remove_device,
};
