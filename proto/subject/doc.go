// Package subject holds Rendezvous subjects in their wire form and matches them.
//
// A subject is written as elements joined by dots, such as PRICE.NYSE.IBM.
// The element * stands for any one element, and a final > for one or more.
// Inside a longer element both are ordinary characters. Subjects are bytes:
// case matters and no character set is implied.
//
// Bytes from outside must pass [Check] before they are used as a [Subject].
package subject
