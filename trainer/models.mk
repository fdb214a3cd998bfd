# Retrains the built-in models from random weights, for `make models`. The learning curves remain
# in $(BUILD)/models.
.NOTPARALLEL:

# The policies use the predictor, so it is trained first.
MODELS := lstm lstm-paper capture capture-paper capture-paper-each surround
MODELS += follow follow-improved follow-paper

TRAIN_ARGUMENTS_lstm := lstm capture
TRAIN_ARGUMENTS_lstm-paper := lstm capture --recipe paper
TRAIN_ARGUMENTS_capture := ddpg capture
TRAIN_ARGUMENTS_capture-paper := ddpg capture --recipe paper --set capture.predictor_model=lstm-paper.model
TRAIN_ARGUMENTS_capture-paper-each := ddpg capture --recipe paper-each --set capture.predictor_model=lstm-paper.model
TRAIN_ARGUMENTS_surround := ddpg surround
TRAIN_ARGUMENTS_follow := aeeo follow
TRAIN_ARGUMENTS_follow-improved := aeeo follow-improved
TRAIN_ARGUMENTS_follow-paper := aeeo follow-paper --recipe paper

.PHONY: all $(MODELS)
all: $(MODELS)

$(MODELS):
	$(BUILD)/bin/shoal train $(TRAIN_ARGUMENTS_$@) --out $(BUILD)/models/$@.model --force
	cp $(BUILD)/models/$@.model configs/
