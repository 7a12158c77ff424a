# models/start.nc is WEIGHTS or, without them, a model pretrained on other flows than Rayleigh-Taylor.

others = $(addprefix others/,$(OTHER_FLOWS))
$(others): others/%: $(flow) $(call settings,OTHER_% OTHER_UNTIL OTHER_SLICES)
	$(begin)
	$(call simulate,$(CUBE),$(OTHER_$*),$(OTHER_UNTIL)) | $(call fork,$(call to_planes,$(OTHER_SLICES)),$(to_means))
	$(finish)

ifeq ($(WEIGHTS),)
models/start.nc: $(others) $(call settings,WEIGHTS OTHER_FLOWS PRETRAINING VOLUME_SHARE)
	$(call train,$(PRETRAINING) $(others:%=--mix %/planes) $(others:%=--mix %/means.nc:$(VOLUME_SHARE)))
else
blank := $() $()
models/start.nc: $(subst $(blank),\ ,$(WEIGHTS)) $(call settings,WEIGHTS)
	cp --reflink=auto -- "$$(<settings/WEIGHTS)" $(new)
	$(finish)
endif
