/* The program whose time is that of starting and ending any. */
int main(void)
{
    return 0;
}
