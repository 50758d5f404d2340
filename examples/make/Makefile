# Try:  make -j CC="loopwright cc gcc" BUILD=build/fast && time build/fast/plate
#       make -j CC=gcc BUILD=build/plain && time build/plain/plate
BUILD = build
CFLAGS = -O3 -march=native -fopenmp -ffp-contract=off -Wall -Wextra
override CPPFLAGS += -Iinclude -MMD -MP
OBJECTS = $(patsubst src/%.c,$(BUILD)/%.o,$(wildcard src/*.c))

$(BUILD)/plate: $(OBJECTS)
	$(CC) $(CFLAGS) $^ -o $@

$(BUILD)/%.o: src/%.c | $(BUILD)
	$(CC) $(CPPFLAGS) $(CFLAGS) -c $< -o $@

$(BUILD):
	mkdir -p $@

-include $(OBJECTS:.o=.d)
