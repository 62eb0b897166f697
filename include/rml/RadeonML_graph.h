/* Graphs. The rules at the top of RadeonML.h hold here too. */
#ifndef RADEONML_GRAPH_H_
#define RADEONML_GRAPH_H_

#include "RadeonML.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The inputs that have no initializer, in the graph's order.
 *  The graph owns the list and its strings, until it is released. Any thread. */
RML_API_ENTRY rml_status rmlGetGraphInputNames(rml_graph graph, rml_strings* names);

/** The declared outputs, in the graph's order.
 *  The graph owns the list and its strings, until it is released. Any thread. */
RML_API_ENTRY rml_status rmlGetGraphOutputNames(rml_graph graph, rml_strings* names);

/** Gives up the handle, which may be NULL. Models made from it stay usable. Any thread. */
RML_API_ENTRY void rmlReleaseGraph(rml_graph graph);

#ifdef __cplusplus
}
#endif

#endif /* RADEONML_GRAPH_H_ */
