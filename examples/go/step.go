// liblife through cgo: go run step.go
package main

// #cgo pkg-config: life
// #include <life.h>
import "C"

import (
	"fmt"
	"log"
)

func main() {
	board := [4][3]C.int{{0, 1, 0}, {0, 0, 1}, {1, 1, 1}, {0, 0, 0}}
	if status := C.life_step(&board[0][0], 4, 3); status != C.LIFE_OK {
		log.Fatal(C.GoString(C.life_strerror(status)))
	}
	for _, row := range board {
		fmt.Println(row[0], row[1], row[2])
	}
}
