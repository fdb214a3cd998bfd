#include "coordinator/stages/stages.h"

const mission_stage_t *const mission_stages[] = {&ferry_stage, &search_stage, &track_stage,
                                                 &capture_stage, NULL};

const char *mission_stages_get_name(uint32_t stage_index) {
    if (stage_index == 0 || stage_index >= COUNT_OF(mission_stages))
        return NULL;
    return mission_stages[stage_index - 1]->name;
}
