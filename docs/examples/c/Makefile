CFLAGS += -pthread $(shell pkg-config --cflags hitrace)
LDLIBS += -pthread $(shell pkg-config --libs hitrace)
LDFLAGS += -Wl,-rpath,$(shell pkg-config --variable=libdir hitrace)

relay: relay.o pool.o
