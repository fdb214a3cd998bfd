// Keeps the vehicles of a group apart. Vehicles whose routes are translations of each other move
// and circle in phase, and so keep their launch offsets. The chart can make their routes differ.
#pragma once

#include "agents/planning/mark.h"
#include "agents/planning/planning_context.h"

typedef LIST_OF(uint32_t) seat_list_t;

// A neighbour's hold at one waypoint.
typedef struct {
    vec_t waypoint_offset; // From this vehicle's waypoint to the neighbour's.
    vec_t centre;
    double route_m; // The length of the route up to the hold; NaN if it is not yet planned.
} group_hold_t;

typedef LIST_OF(group_hold_t) group_hold_list_t;

// Returns the length of the path from `start` through `marks`.
double group_measure_route_m(vec_t start, mark_t *const *marks, size_t mark_count);

// Lists the group's other vehicles whose holds could meet those of `planning->seat`.
seat_list_t group_list_neighbours(const planning_context_t *planning, arena_t *arena);

// Lists the holds of `neighbours` at the waypoint with the index `waypoint_index`.
group_hold_list_t group_list_holds(const planning_context_t *planning, arena_t *arena,
                                   seat_list_t neighbours, size_t waypoint_index);

// Returns whether a hold around `centre`, for the waypoint at `waypoint`, is clear of `holds`.
// `route_m` is the length of the route up to the waypoint.
bool group_is_hold_clear(const planning_context_t *planning, group_hold_list_t holds,
                         vec_t waypoint, vec_t centre, double route_m);

// Returns whether `itinerary` is as long as that of every neighbour that is already planned.
bool group_is_in_phase(const planning_context_t *planning, seat_list_t neighbours,
                       const Shoal__Itinerary *itinerary);

// Like itinerary_is_clear, but a close approach to a planned neighbour is a violation too.
bool group_is_route_clear(const planning_context_t *planning, seat_list_t neighbours,
                          const Shoal__Itinerary *itinerary, route_violation_t *violation);
