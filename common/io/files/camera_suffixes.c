#include "io/files/camera_suffixes.h"

#include "base/error.h"
#include "io/files/series.h"

void refuse_unread_camera_format(const char *name)
{
	static const char *const formats[][3] = {
		{"*.@(vc7|ivc)", "a vector field of DaVis", "export it from DaVis as text or CSV"},
		{"*.@(im7|imx|ims)", "an image of DaVis", "export it from DaVis as 16-bit TIFF"},
		{"*.set", "a set of DaVis",
		 "export its vectors from DaVis as text or CSV, and its images as 16-bit TIFF"},
		{"*.cine", "a Phantom camera's recording", "save it from PCC as 16-bit TIFF"},
		{"*.@(mraw|cih|cihx)", "a Photron camera's recording",
		 "save it from PFV as 16-bit TIFF"},
		{"*.@(b16|pcoraw)", "a PCO camera's recording",
		 "export it from Camware as 16-bit TIFF"},
		{"*.@(dcimg|sif|spe|seq|nd2|czi|lif)", "a scientific camera's recording",
		 "save it as 16-bit TIFF, from the camera's program or from Fiji"},
		{"*.@(cr2|cr3|crw|nef|nrw|arw|dng|orf|raf|rw2|pef|srw)", "a raw photograph",
		 "convert it to linear TIFF, as LibRaw's 'dcraw_emu -4 -T' does"},
		{"*.@(heic|heif|avif|webp|gif|jp2|jxl|pgm|ppm|pnm)",
		 "an image, but not TIFF, PNG, BMP or JPEG",
		 "convert it, as ImageMagick's 'mogrify -format tif' does, into a folder of its "
		 "own"},
	};
	for (size_t i = 0; i < COUNT_OF(formats); i++)
		if (name_matches(name, formats[i][0]))
			fail("%s: is %s, which cannot be read; %s", name, formats[i][1],
			     formats[i][2]);
}
