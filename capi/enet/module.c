// libpileup-enet.so. It comes before ENet in their namespace, so ENet calls these.
#include "hooks.h"

struct EnetHooks pileup_enet_hooks;

#define PILEUP_CALL_BACK(result, name, parameters, arguments) \
  result name parameters { return pileup_enet_hooks.name arguments; }
PILEUP_ENET_HOOKS(PILEUP_CALL_BACK)
