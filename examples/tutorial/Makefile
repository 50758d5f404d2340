# docs/tutorial.md goes through this project.
CFLAGS = -O3 -march=native -ffp-contract=off -Wall -Wextra

clips: main.o features.o distances.o
	$(CC) $(CFLAGS) $^ -o $@

main.o features.o distances.o: clips.h
