// The route on which the tight-formation paper evolves its network, as a scenario override.
#pragma once

#define PAPER_ROUTE_OVERRIDE                                                                       \
    ("follow.route=[{north_m: 50, east_m: 50}, {north_m: 0, east_m: 100}, "                        \
     "{north_m: 0, east_m: 150}, {north_m: 50, east_m: 140}, {north_m: 0, east_m: 100}]")
