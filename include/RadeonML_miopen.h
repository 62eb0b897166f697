/* For programs that were written for AMD's MIOpen back end. */
#ifndef RADEONML_MIOPEN_H_
#define RADEONML_MIOPEN_H_

#include "RadeonML.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Switches autotuning on, as rmlSetContextTuning of RadeonML_ext.h does with 60 seconds, or off,
 *  as it is at first. Any thread. */
RML_API_ENTRY rml_status rmlSetMIOpenAutoTuningOn(rml_context context, rml_bool on);

#ifdef __cplusplus
}
#endif

#endif /* RADEONML_MIOPEN_H_ */
