#include "output/relay.h"

static void start(DestReceiver* self, int operation, TupleDesc columns) {
  DestReceiver* next = ((Relay*)self)->next;
  next->rStartup(next, operation, columns);
}

static void shut_down(DestReceiver* self) {
  DestReceiver* next = ((Relay*)self)->next;
  next->rShutdown(next);
}

static void destroy(DestReceiver* self) {
  DestReceiver* next = ((Relay*)self)->next;
  next->rDestroy(next);
}

DestReceiver* relay_init(Relay* relay, DestReceiver* next,
                         bool (*receive)(TupleTableSlot*, DestReceiver*)) {
  *relay = (Relay){{receive, start, shut_down, destroy, next->mydest}, next};
  return &relay->receiver;
}
