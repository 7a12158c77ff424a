# Every simulation is streamed at once to what is kept of it, and is never stored whole:
#   means.nc, its 2^3 block means; planes/, native slices cropped to half of x; spectra.csv, native.

CUBE = $(CELLS)x$(CELLS)x$(CELLS)
HALF_DEEP = $(CELLS)x$(call calculate,$(CELLS) / 2)x$(CELLS)
flow = $(call settings,CELLS PRESET EVERY PLANE_FIRST)

# $(call simulate,GRID,OPTIONS OF rti-gen-ic,UNTIL,OPTIONS OF rti-dns)
simulate = rti-gen-ic --quiet $(PRESET) --grid $1 $2 | $(LAUNCHER) rti-dns --quiet --every $(EVERY) --until $3 $4

# $(call fork,A,B): both commands read standard input, and the line fails if either does.
fork = { { tee /dev/fd/3 | $1 >&2; } 3>&1 | $2; }

to_means = rti-downsample --quiet --factor 2 -o $(new)/means.nc
to_spectra = rti-spectra --quiet --frames $(SPECTRA_FRAME) -o $(new)/spectra.csv
to_planes = { mkdir $(new)/planes && rti-slice --quiet --count $1 --crop-x 0:$(call last,$(CELLS) / 2) \
	--frames $(PLANE_FIRST): -o '$(new)/planes/%02d.nc'; }

# The paper's five realisations.
TRAINING = 1 2 3
VALIDATION = 4
TEST = 5
runs = $(addprefix runs/,$(TRAINING) $(VALIDATION) $(TEST))
$(runs): runs/%: $(flow) $(call settings,UNTIL SLICES SPECTRA_FRAME)
	$(begin)
	$(call simulate,$(CUBE),--seed $*,$(UNTIL)) | $(call fork,$(call to_planes,$(SLICES)),$(call fork,$(to_spectra),$(to_means)))
	$(finish)

.PHONY: simulations
simulations: tables/simulations.csv
tables/simulations.csv: $(runs) $(call settings,LATE TRAINING VALIDATION TEST)
	rti-alpha --quiet --summary --mean --window-time $(LATE) -o $@ $(runs:=/means.nc)
