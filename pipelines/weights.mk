# Downloads the published Walrus (5.1 GB), and converts it to $(OUT)/walrus.nc (as much again).
# A download that is cut short goes on from where it stopped.
#
#     make -f pipelines/weights.mk [BIN=folder of the tools] [OUT=weights]

MODEL = polymathic-ai/walrus
OUT = $(if $(filter polymathic-ai/walrus,$(MODEL)),weights,weights/$(MODEL))
URL = https://huggingface.co/$(MODEL)/resolve/main
WEIGHTS = walrus.pt
CONVERT_OPTIONS =

here := $(subst $() ,\ ,$(MAKEFILE_LIST:%weights.mk=%))
include $(here)tools.mk
SHELL = bash
ifneq ($(words $(OUT)),1)
$(error OUT must be a folder without blanks in its name, since Make cannot name such files)
endif

$(OUT)/walrus.nc: $(OUT)/extended_config.yaml $(OUT)/$(WEIGHTS)
	walrus-convert $(CONVERT_OPTIONS) -o $@ --config $^

$(OUT)/extended_config.yaml $(OUT)/$(WEIGHTS): $(OUT)/%:
	@mkdir -p $(@D)
	curl --fail --location --retry 5 --continue-at - --output $@.part '$(URL)/$*'
	@mv $@.part $@
