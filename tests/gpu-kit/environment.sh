# shellcheck shell=bash
# Source this in the unpacked kit to use its tools by hand.
export BIN=$PWD/bin TESTDATA=$PWD/testdata UDUNITS2_XML_PATH=$PWD/lib/udunits/udunits2.xml
export PATH=$BIN:$PATH:/usr/local/cuda/bin

# NVIDIA's libraries come with the toolkit or, cuDNN often only so, with PyTorch.
wheels=$("${PYTHON:-python3}" -c 'import nvidia; print(*nvidia.__path__, sep="\n")' 2>/dev/null | head -n 1)
LD_LIBRARY_PATH=$PWD/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
for folder in /usr/local/cuda/lib64 "${wheels:-.}"/*/lib; do
	[[ ! -d $folder ]] || LD_LIBRARY_PATH+=:$folder
done
export LD_LIBRARY_PATH
