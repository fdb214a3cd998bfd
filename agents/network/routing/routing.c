#include "agents/network/routing/routing.h"

#define ROUTING_PROTOCOLS(X) X(flooding)

#define DECLARE_PROTOCOL(name) extern const routing_protocol_t name##_routing;
#define PROTOCOL_ENTRY(name) &name##_routing,

ROUTING_PROTOCOLS(DECLARE_PROTOCOL)
const routing_protocol_t *const routing_protocols[] = {ROUTING_PROTOCOLS(PROTOCOL_ENTRY) NULL};
