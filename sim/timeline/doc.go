// Package timeline draws a simulated run as one HTML page, which needs no other
// file and no network. It is not API.
//
// The page's size is bounded whatever the run's: where there are too many events
// to show one by one, neighbours in a row are merged and counted.
package timeline
