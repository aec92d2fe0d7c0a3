// Package param parses the three strings that open a Rendezvous transport:
// service, network and daemon. It is not API.
//
// Nothing is looked up: names of services, hosts and interfaces are returned
// as written. Space around any part is ignored. An error quotes the text, gives
// the reason and lists the accepted forms.
package param
