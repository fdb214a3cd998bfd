#include "agents/network/acknowledgement.h"

const message_class_t ack_message_class = {.kind = DATAGRAM_KIND_ACK};

datagram_t ack_create(const datagram_t *datagram, bool is_direct, const mac_config_t *mac) {
    bool is_single_hop = is_direct && !datagram->remaining_hop_count;
    return (datagram_t){.kind = DATAGRAM_KIND_ACK,
                        .origin = datagram->destination,
                        .destination = datagram->origin,
                        .serial = datagram->serial,
                        .attempt = datagram->attempt,
                        .remaining_hop_count = is_single_hop ? 0 : (uint32_t)mac->hops - 1};
}

static bool is_acknowledged_by(const datagram_t *datagram, const datagram_t *ack) {
    return datagram->kind != DATAGRAM_KIND_ACK && datagram->serial == ack->serial &&
           datagram->origin == ack->destination && datagram->destination == ack->origin;
}

void ack_remove_acknowledged(const datagram_t *ack, outbox_t *outbox, command_builder_t *builder) {
    for (size_t i = outbox->entries.count; i-- > 0;) {
        const outbox_entry_t *entry = &outbox->entries.items[i];
        if (!is_acknowledged_by(&entry->datagram, ack))
            continue;
        if (entry->needs_ack)
            command_add_note(builder, "message_acknowledged", "%u to %s", ack->serial,
                             outbox->briefing->ids[ack->origin]);
        outbox_remove(outbox, entry);
    }
}
