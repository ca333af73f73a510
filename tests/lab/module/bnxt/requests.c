// SPDX-License-Identifier: GPL-2.0
// The memory of HWRM requests. Sending frees a request unless the driver holds it.
#include "model.h"

#define BUFFER_SIZE 256

struct brcm_request {
  u8 input[BUFFER_SIZE];  // first, since the driver knows a request by this address
  u8 output[BUFFER_SIZE];
  u8 slice[BUFFER_SIZE];
  bool held;
};

int __hwrm_req_init(struct bnxt* bp, void** req, u16 type, u32 length) {
  if (WARN_ON(length > BUFFER_SIZE)) {
    return -E2BIG;
  }
  struct input* header = kzalloc(sizeof(struct brcm_request), GFP_KERNEL);
  if (!header) {
    return -ENOMEM;
  }
  header->req_type = cpu_to_le16(type);
  *req = header;
  return 0;
}

void* hwrm_req_hold(struct bnxt* bp, void* req) {
  struct brcm_request* request = req;
  request->held = true;
  return request->output;
}

void hwrm_req_drop(struct bnxt* bp, void* req) {
  kfree(req);
}

void hwrm_req_alloc_flags(struct bnxt* bp, void* req, gfp_t flags) {}

// The firmware runs on the same processor, so its DMA addresses are pointers.
void* hwrm_req_dma_slice(struct bnxt* bp, void* req, u32 size, dma_addr_t* address) {
  struct brcm_request* request = req;
  *address = (uintptr_t)request->slice;
  return WARN_ON(size > BUFFER_SIZE) ? NULL : request->slice;
}

int hwrm_req_send(struct bnxt* bp, void* req) {
  struct brcm_request* request = req;
  int err = brcm_execute(brcm_function_of(bp), request->input, request->output);
  if (!request->held) {
    kfree(request);
  }
  return err;
}

int hwrm_req_send_silent(struct bnxt* bp, void* req) {
  return hwrm_req_send(bp, req);
}
