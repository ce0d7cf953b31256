package web

import (
	"bufio"
	"context"
	"encoding/binary"
	"fmt"
	"net"
	"os"
	"strings"
	"sync"
)

type peerKey struct{}

// WithPeer is the ConnContext of a server behind a Guard. It lets the guard ask whose connection it is.
func WithPeer(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, peerKey{}, sync.OnceValue(func() string {
		return socketOwner(conn.RemoteAddr().(*net.TCPAddr), conn.LocalAddr().(*net.TCPAddr))
	}))
}

// peer is the user id at the other end of a request's connection, or "" where the system does not tell.
func peer(ctx context.Context) string {
	if owner, known := ctx.Value(peerKey{}).(func() string); known {
		return owner()
	}
	return ""
}

// socketOwner reads Linux's tables of sockets. They can skip a row while sockets come and go, so it looks again.
func socketOwner(from, to *net.TCPAddr) string {
	for range 3 {
		if owner := ownerIn("/proc/net/tcp", tableAddress(from.IP.To4(), from.Port), tableAddress(to.IP.To4(), to.Port)); owner != "" {
			return owner
		}
		if owner := ownerIn("/proc/net/tcp6", tableAddress(from.IP.To16(), from.Port), tableAddress(to.IP.To16(), to.Port)); owner != "" {
			return owner
		}
	}
	return ""
}

func tableAddress(ip net.IP, port int) (text string) {
	for i := 0; i < len(ip); i += 4 {
		text += fmt.Sprintf("%08X", binary.NativeEndian.Uint32(ip[i:]))
	}
	return fmt.Sprintf("%s:%04X", text, port)
}

func ownerIn(table, from, to string) string {
	file, err := os.Open(table)
	if err != nil {
		return ""
	}
	defer file.Close()
	const local, remote, user = 1, 2, 7
	for rows := bufio.NewScanner(file); rows.Scan(); {
		if row := strings.Fields(rows.Text()); len(row) > user && row[local] == from && row[remote] == to {
			return row[user]
		}
	}
	return ""
}
