#include "coordinator/coordinator.h"

int main(int argc, char **argv) {
    return participant_main(&coordinator_participant, argc, argv);
}
