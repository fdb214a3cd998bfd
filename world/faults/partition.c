// Partitions the network: no packet passes between the affected vehicles and the others.
#include "world/faults/fault.h"

static bool check_settings(const fault_t *fault, const vehicle_list_t *vehicles) {
    (void)vehicles;
    if (!fault->vehicles.count)
        return REJECT(fault->scope, fault->vehicles,
                      "expected the vehicles on one side of the partition");
    return true;
}

static void block_cross_partition_link(const fault_t *fault, const link_transit_t *transit,
                                       impairment_t *impairment) {
    impairment->is_link_down |=
        fault->is_affected[transit->sender] != fault->is_affected[transit->receiver];
}

const fault_kind_t partition_fault = {
    .name = "partition", .check = check_settings, .impair_link = block_cross_partition_link};
