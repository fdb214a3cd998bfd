#include "agents/network/mac/mac.h"

#define MAC_PROTOCOLS(X) X(tdma) X(aloha)

#define DECLARE_PROTOCOL(name) extern const mac_protocol_t name##_mac;
#define PROTOCOL_ENTRY(name) &name##_mac,

MAC_PROTOCOLS(DECLARE_PROTOCOL)
const mac_protocol_t *const mac_protocols[] = {MAC_PROTOCOLS(PROTOCOL_ENTRY) NULL};
