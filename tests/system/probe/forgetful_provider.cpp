// Preloaded, this answers as irdma does: without the address vector.
#include <infiniband/verbs.h>

extern "C" int ibv_query_qp(ibv_qp* /*qp*/, ibv_qp_attr* attr, int /*attr_mask*/,
                            ibv_qp_init_attr* /*init_attr*/) {
  *attr = {};
  return 0;
}
