// Package page tests the page of corrid grep --html in Chromium and Firefox, and
// has the logs that the tests and the benchmark open. To look at the page, set
// CORRID_SCREENSHOTS to a folder, and the tests save what they see there.
package page
