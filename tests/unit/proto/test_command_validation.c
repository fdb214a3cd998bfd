// Tests which fields of a command the coordinator may set.
#include "proto/command.h"
#include "proto/validation.h"
#include "tests/support/expect.h"

static const briefing_t coordinator = {.seat = 2, .n_ids = 2};

static void assert_rejected(command_t command, const char *expected_text) {
    error_info_t error;
    cr_assert_not(command_validate(&command, &coordinator, &error), "%s", expected_text);
    cr_assert(strstr(error.message, "coordinator") && strstr(error.message, expected_text), "%s",
              error.message);
}

Test(command_validation, coordinator_may_set_a_stage_and_a_wake_time) {
    error_info_t error;
    command_t command = {.stage = SHOAL__STAGE__STAGE_SEARCH, .wake_s = 1};
    cr_assert(command_validate(&command, &coordinator, &error), "%s", error.message);
}

Test(command_validation, coordinator_may_not_set_controls_or_transmissions) {
    assert_rejected((command_t){.steer_case = SHOAL__COMMAND__STEER_HEADING_DEG}, "controls");
    assert_rejected((command_t){.dive_case = SHOAL__COMMAND__DIVE_DEPTH_M}, "controls");
    assert_rejected((command_t){.drive_case = SHOAL__COMMAND__DRIVE_SPEED_MPS}, "controls");
    assert_rejected((command_t){.sonar_case = SHOAL__COMMAND__SONAR_SONAR_ON}, "controls");
    Shoal__Transmission *transmission = &(Shoal__Transmission){0};
    assert_rejected((command_t){.n_transmissions = 1, .transmissions = &transmission},
                    "transmissions");
}

Test(command_validation, coordinator_may_not_set_fields_that_describe_a_vehicle) {
    assert_rejected((command_t){.milestone = MILESTONE(END)}, "milestone");
    Shoal__Posting *posting = &(Shoal__Posting){.serial = 1, .to = 1};
    assert_rejected((command_t){.n_postings = 1, .postings = &posting}, "postings");
    assert_rejected((command_t){.target = &(Shoal__Estimate)SHOAL__ESTIMATE__INIT}, "target");
    assert_rejected((command_t){.experience = &(Shoal__Experience)SHOAL__EXPERIENCE__INIT},
                    "experience");
    assert_rejected((command_t){.correction = &(Shoal__Correction)SHOAL__CORRECTION__INIT},
                    "correction");
    assert_rejected((command_t){.belief = &(Shoal__Belief)SHOAL__BELIEF__INIT}, "belief");
}
