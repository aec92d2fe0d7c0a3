// Package demo runs a small bus inside this process, over UDP on 127.0.0.1, and
// shows messages surviving the loss of packets. It is not API.
package demo
